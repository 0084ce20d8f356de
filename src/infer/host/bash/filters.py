"""Commands that only reshape their input, and so may follow a granted command out of the sandbox."""

import re

from infer.host.bash.parts import Command

# Each expression matches a filter's whole argument list, with a NUL after each argument. None leaves room for a file.
COUNT = r"(?:-[nc]\0?[+-]?\d+\0|-\d+\0|--(?:lines|bytes)=[+-]?\d+\0)*"
TEXT = r"(?:[^-\0][^\0]*\0)"
GREP_OPTIONS = r"(?:-[EFPcinoqvwx]+\0|-[ABCm]\0?\d+\0)*"
ARGUMENTS = {
    "cat": r"(?:-n\0)?",
    "cut": r"(?:-[bcf]\0?[\d,-]+\0|-d\0?[^\0]\0)*",
    "grep": GREP_OPTIONS + TEXT + GREP_OPTIONS,
    "head": COUNT,
    "jq": r"(?:-[CMSacejrs]+\0)*(?![^\0]*(?:import|include|modulemeta|env|ENV))" + TEXT + "?",
    "sort": r"(?:-[Vbfhnru]+\0|-k\0?[\d,.nr]+\0|-t\0?[^\0]\0)*",
    "tail": COUNT,
    "tr": r"(?:-[cds]+\0)*" + TEXT + "{1,2}",
    "uniq": r"(?:-[cdiu]+\0)*",
    "wc": r"(?:-[clmw]+\0)*",
}


def is_filter(command: Command) -> bool:
    """Whether the command reads a pipe or a heredoc, and its arguments name no file."""
    is_fed = command.piped or any(redirect.is_text for redirect in command.redirects)
    if not is_fed or command.program not in ARGUMENTS or not all(word.known for word in command.words):
        return False
    return bool(re.fullmatch(ARGUMENTS[command.program], "".join(f"{word.text}\0" for word in command.words[1:])))
