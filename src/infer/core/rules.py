"""A rule wraps a turn, a request, a tool call or a write. It may change, repeat or withhold what it wraps."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from infer.core.messages import Message
from infer.core.model import Request
from infer.core.tools import Invocation, Result

if TYPE_CHECKING:
    from infer.core.context import Context

T = TypeVar("T")

RunTurn = Callable[[Message], Message]
SendRequest = Callable[[Request], Message]
RunCall = Callable[[Invocation], Result]


class Write:
    """A change to files that no call makes, such as a download's or a hook's."""

    def __init__(self, title: str, path: str | None = None) -> None:
        self.title = title
        self.path = path  # None where it may be any file


class Rule:
    def around_turn(self, ctx: "Context", prompt: Message, proceed: RunTurn) -> Message:
        """`proceed` runs until the model stops. Call it again, with a nudge, to make the model go on."""
        return proceed(prompt)

    def around_request(self, ctx: "Context", request: Request, proceed: SendRequest) -> Message:
        """The reply is logged after all rules have seen it."""
        return proceed(request)

    def around_call(self, ctx: "Context", invocation: Invocation, proceed: RunCall) -> Result:
        """Calls that change nothing run in parallel, so this may run on several threads."""
        return proceed(invocation)

    def around_write(self, ctx: "Context", write: Write, proceed: Callable[[Write], T]) -> T:
        """It may come from any thread, and between turns."""
        return proceed(write)
