"""The one object through which tools, rules and slash commands get what they need."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

from infer.core.cancel import Cancel
from infer.core.events import Approval, Decision, Front, Logged, Notice, Question
from infer.core.kits import Toolbox
from infer.core.log import Log
from infer.core.messages import Json, Message, text_of, user
from infer.core.model import Model, Request
from infer.core.rules import Rule

if TYPE_CHECKING:
    from infer.core.subagent import Subagents

T = TypeVar("T")
U = TypeVar("U")


class User(NamedTuple):
    name: str  # empty where users.yaml names nobody
    timezone: str  # an IANA name; empty means the machine's
    details: Json  # the user's entry in users.yaml


class Project(Protocol):
    @property
    def folder(self) -> Path:
        """The nearest folder upward that has `.infer/`, or else the workspace."""


class Settings(Protocol):
    home: Path  # the user's home folder; infer's own files are in `home / ".infer"`
    workspace: Path
    trusted_project: Path | None  # the project's folder, if the user trusts it
    env: Mapping[str, str]  # read this, never os.environ: one process may serve several people
    origin: tuple[str, str, str]  # the channel, chat and sender that a conversation came from, or else blanks

    @property
    def project(self) -> Project:
        """Whether or not the user trusts it."""

    def __getitem__(self, key: str) -> Any:
        """The value of a dotted key, such as "agent.max_turns"."""

    def path(self, key: str) -> Path:
        """A setting as an absolute path: `~` is the home folder, and a relative one starts at the workspace."""

    def strength(self, key: str) -> int:
        """The rank of the layer that set a value. A default's is 0."""

    def source(self, key: str) -> str:
        """The path of the file that set a value, or else a phrase such as "a flag"."""

    def variable(self, name: str) -> str:
        """A variable from the environment or else the project's `.env`; empty if neither has it."""

    def secrets(self) -> set[str]:
        """Every secret value that the settings hold."""

    def override(self, key: str, value: Any) -> None:
        """Change a value for this conversation alone."""


class Prompts(Protocol):
    def __call__(self, name: str, /, **fields: object) -> str:
        """The prompt of that name, with each `{field}` filled in."""


class Context:
    def __init__(
        self,
        *,
        conversation: str,
        settings: Settings,
        user: User,
        prompts: Prompts,
        log: Log,
        front: Front,
    ) -> None:
        self.conversation = conversation  # its id
        self.settings = settings
        self.user = user
        self.prompts = prompts
        self.log = log
        self.model: Model
        self.front = front
        self.workspace = settings.workspace
        self.system = ""
        self.mode = "standard"  # or plan, auto or yolo
        self.tools = Toolbox()
        self.rules: Sequence[Rule] = ()  # outermost first
        self.cancel = Cancel()
        self.inbox: deque[Message] = deque()  # any thread may add a message; it arrives at the next step
        self.subagents: Subagents
        self._resources: dict[object, Any] = {}
        self._opening = threading.RLock()
        self._asking = threading.Lock()
        self._recording = threading.RLock()  # parallel tools record too

    def record(self, entry: Message) -> None:
        with self._recording:
            self.log.append(entry)
        self.front.show(Logged(entry))

    def notify(self, text: str) -> None:
        self.front.show(Notice(text))

    def approve(self, approval: Approval) -> Decision | None:
        """The user's decision, or None where nobody can answer. Questions come one at a time."""
        with self._asking:
            self.cancel.check()
            return self.front.approve(approval)

    def ask(self, question: Question) -> str | None:
        with self._asking:
            self.cancel.check()
            return self.front.ask(question)

    def send(self, request: Request) -> Message:
        """The model's reply to a request that has passed every rule."""
        show = (lambda event: None) if request.aside else self.front.show
        return self.through_rules("around_request", lambda r: self.model.reply(r, show, self.cancel), request)

    def with_current_tools(self, request: Request) -> Request:
        """For a rule that has changed what is on offer. A request whose tools another rule took stays without."""
        is_stripped = not request.tools and self.tools.offered(())
        return request if is_stripped else request._replace(tools=self.tools.offered(self.log.kits))

    def ask_model(self, system: str, text: str) -> str:
        """A question to the model outside the conversation, with no tools."""
        return text_of(self.send(Request(system, [user(text)], aside=True)))

    def through_rules(self, point: str, innermost: Callable[[T], U], subject: T) -> U:
        for rule in reversed(self.rules):
            innermost = partial(getattr(rule, point), self, proceed=innermost)
        return innermost(subject)

    def use(self, kind: Callable[["Context"], T]) -> T:
        """This conversation's one `kind(ctx)`, made on first use. If it has a `close`, that is called at the end."""
        with self._opening:
            if kind not in self._resources:
                self._resources[kind] = kind(self)
            resource: T = self._resources[kind]
            return resource

    def peek(self, kind: Callable[["Context"], T]) -> T | None:
        """What `use` has made of that kind, if anything. It waits for nobody."""
        return self._resources.get(kind)

    def close(self) -> None:
        while self._resources:
            if close := getattr(self._resources.popitem()[1], "close", None):
                close()
        self.model.close()
