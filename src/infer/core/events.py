"""Everything that passes between the loop and a front."""

from typing import Literal, NamedTuple, Protocol

from infer.core.messages import Call, Json, Message


class Text(NamedTuple):
    """The next piece of a reply."""

    text: str


class Thinking(NamedTuple):
    """The next piece of the model's reasoning."""

    text: str


class Retry(NamedTuple):
    """The reply so far is void. The request is sent again after `wait` seconds."""

    reason: str
    wait: float

    @property
    def text(self) -> str:
        return f"{self.reason} Trying again in {self.wait:.3g} s."


class CallStarted(NamedTuple):
    call: Call


class CommandOutput(NamedTuple):
    """The last lines of a command that is still running. They replace those of the event before."""

    text: str


class Logged(NamedTuple):
    """A message or a note has been saved: a prompt, a whole reply, a tool's result."""

    message: Message


class Notice(NamedTuple):
    """A line for the user that is no part of the answer."""

    text: str
    is_refusal: bool = False  # shown even to somebody who wants quiet


class Progress(NamedTuple):
    """How far a long job has come."""

    label: str
    done: int
    total: int

    @property
    def text(self) -> str:
        """Empty once the job is done."""
        return f"{self.label}: {self.done} of {self.total}" if self.done < self.total else ""


Event = Text | Thinking | Retry | CallStarted | CommandOutput | Logged | Notice | Progress


class Approval(NamedTuple):
    """A question before something is done."""

    question: str
    call: Call | None = None
    preview: str = ""  # the command, or a diff
    risk: Literal["safe", "unknown", "danger"] = "unknown"
    always: str = ""  # what an "always" answer would cover; empty where it is not on offer
    is_plan: bool = False  # then the preview is Markdown


class Decision(NamedTuple):
    approved: bool
    always: bool = False
    arguments: Json | None = None  # the call as the user edited it
    reason: str = ""  # the user's own words with a no, for the model


class Question(NamedTuple):
    text: str
    options: tuple[tuple[str, str], ...] = ()  # labels and descriptions; the user may also answer freely
    multiple: bool = False


class Front(Protocol):
    def show(self, event: Event) -> None: ...

    def approve(self, approval: Approval) -> Decision | None:
        """The user's decision, or None where nobody can answer."""

    def ask(self, question: Question) -> str | None:
        """The chosen labels or the user's own words, or None where nobody can answer."""


class Nobody:
    """The front of work that no one watches. Its log has all that matters."""

    def show(self, event: Event) -> None:
        pass

    def approve(self, approval: Approval) -> None:
        return None

    def ask(self, question: Question) -> None:
        return None
