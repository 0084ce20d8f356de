"""How a tool or a rule hands work to another agent: `ctx.subagents.run([Task(...)])`."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple, Protocol

from infer.core.tools import Result


class Names(NamedTuple):
    """A choice of names by globs, in which `deny` wins. Case and underscores do not count: WebFetch is web_fetch."""

    allow: Sequence[str] = ("*",)
    deny: Sequence[str] = ()

    def admits(self, name: str) -> bool:
        return _matches(name, self.allow) and not _matches(name, self.deny)


NO_TOOLS = Names(allow=())


class Task(NamedTuple):
    prompt: str
    label: str
    system: str = ""  # empty gives the parent's
    model: str = ""  # empty gives `tools.agent.model`, or else the parent's
    tools: Names = Names()  # among the parent's
    agents: Names = Names()  # the defined agents that it may start in turn
    read_only: bool = False  # leaves out the tools that change anything
    outside: Sequence[str] = ()  # where strangers' text in the prompt came from, besides the parent's context


class Subagent(Protocol):
    id: str
    task: Task

    @property
    def state(self) -> str:
        """running, waiting (for the user's approval), done, failed or closed."""

    def report(self, activity: int = 0) -> Result:
        """Its last message, or that many lines of its latest activity, marked with the outside text that it met."""

    def send(self, text: str) -> None:
        """Steer it if it is at work. Otherwise it goes on, in the background."""

    def ask_user(self) -> bool:
        """Put its waiting question to the user, who alone can approve. The result is whether they did."""

    def reject(self) -> None:
        """Say no to its waiting question."""

    def close(self) -> None:
        """End its work and its commands."""


class Subagents(Protocol):
    @property
    def started(self) -> Mapping[str, Subagent]:
        """By id."""

    def may_start(self, agent: str) -> bool:
        """Whether the defined agent of that id may be started here."""

    def run(self, tasks: Sequence[Task]) -> Sequence[Subagent]:
        """Work on the tasks in parallel, until all have ended."""

    def start(self, tasks: Sequence[Task]) -> Sequence[Subagent]:
        """The same in the background. Each report arrives in the inbox."""


def _matches(name: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(name.lower().replace("_", ""), glob.lower().replace("_", "")) for glob in globs)
