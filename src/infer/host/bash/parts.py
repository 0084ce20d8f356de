"""The parts of a command line, on which every decision about it is made."""

from typing import NamedTuple

HARMLESS_VARIABLES = frozenset({"CI", "COLUMNS", "FORCE_COLOR", "LANG", "LC_ALL", "LC_COLLATE", "NO_COLOR", "TZ"})
KEYWORDS = "! [[ ]] { } case coproc do done elif else esac fi for function if in select then until while".split()  # noqa: SIM905
STREAMS = frozenset({"/dev/null", "/dev/stdout", "/dev/stderr"})


class Unclear(Exception):
    """The line may do more than can be read from it. No list can vouch for it."""


class Word(NamedTuple):
    text: str  # as the program gets it; as it was written, where that is not known
    known: bool = True  # if not, it becomes any number of words at run time

    @property
    def may_hide_option(self) -> bool:
        """`*.py` may match a file named `--output=x.py`; all that `src/*.py` matches begins with `src/`."""
        if self.known:
            return False
        return not (self.text[0].isalnum() or self.text[0] in "./") or "$" in self.text or "`" in self.text


class Redirect(NamedTuple):
    operator: str  # without the descriptor's number
    target: Word

    @property
    def opens_file(self) -> bool:
        text, known = self.target
        copies_descriptor = "&" in self.operator[1:] and ((text.isascii() and text.isdigit()) or text == "-")
        return not self.is_text and not (known and (copies_descriptor or text in STREAMS))

    @property
    def is_text(self) -> bool:
        return self.operator.startswith("<<")

    @property
    def writes(self) -> bool:
        return self.opens_file and ">" in self.operator


class Command(NamedTuple):
    """A simple command. It has no words where it only assigns, or stands for the redirects of a group or loop."""

    words: tuple[Word, ...] = ()
    assignments: tuple[str, ...] = ()  # the variables' names
    redirects: tuple[Redirect, ...] = ()
    piped: bool = False  # whether it follows a `|`

    @property
    def program(self) -> str:
        """Empty where there is none, or it is not known."""
        return self.words[0].text if self.words and self.words[0].known else ""

    @property
    def changes_environment(self) -> bool:
        """PATH, LD_PRELOAD, GIT_PAGER and countless others make a harmless program run something else."""
        return not all(
            name in HARMLESS_VARIABLES or (not self.words and name.isalpha() and name.islower())
            for name in self.assignments
        )

    @property
    def has_side_effects(self) -> bool:
        """Whether it does more than its words say. Bash itself connects to /dev/tcp/HOST/PORT."""
        targets = (redirect.target for redirect in self.redirects if redirect.opens_file)
        may_connect = any(not known or text.startswith("/dev/") for text, known in targets)
        return self.changes_environment or may_connect or any(redirect.writes for redirect in self.redirects)
