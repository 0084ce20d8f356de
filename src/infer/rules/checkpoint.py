"""Files are saved before a turn first changes them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from infer.core.context import Context
from infer.core.messages import Message, text_of
from infer.core.rules import Rule, RunCall, RunTurn, T, Write
from infer.core.tools import Effect, Invocation, Result

if TYPE_CHECKING:
    from infer.host.checkpoints.recorder import Recorder


class Checkpoint(Rule):
    """Subagents share their parent's instance, so that what they change belongs to its turn."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turn: tuple[Context, str] | None = None
        self._owner: Context | None = None  # whose changes they are, even once a subagent has outlived its turn
        self._recorder: Recorder | None = None

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._owner, self._turn = ctx, (ctx, text_of(prompt))
        try:
            return proceed(prompt)
        finally:
            with self._lock:
                recorder, self._recorder, self._turn = self._recorder, None, None
            if recorder:
                recorder.release()

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        if not _may_change_files(invocation):
            return proceed(invocation)
        path = invocation.arguments.get("path")
        is_named = isinstance(path, str) and Effect.EXECUTES not in invocation.tool.effects
        with self._watching(ctx, invocation.tool.name, path if is_named else None):
            return proceed(invocation)

    def around_write(self, ctx: Context, write: Write, proceed: Callable[[Write], T]) -> T:
        with self._watching(ctx, write.title, write.path):
            return proceed(write)

    @contextmanager
    def _watching(self, ctx: Context, title: str, path: str | None) -> Iterator[None]:
        if not ctx.settings["checkpoints.enabled"]:
            yield
            return
        from infer.host.checkpoints.recorder import Recorder

        with self._lock:
            if self._turn:
                recorder = self._recorder = self._recorder or Recorder(*self._turn)
                recorder.hold()
            else:  # a change outside any turn is a turn of its own
                recorder = Recorder(self._owner or ctx, title)
        try:
            with recorder.watching(ctx, path):
                yield
        finally:
            recorder.release()


def _may_change_files(invocation: Invocation) -> bool:
    if invocation.tool.name != "bash":
        return bool(invocation.tool.effects & (Effect.WRITES | Effect.EXECUTES))
    from infer.host.bash.read_only import only_reads

    return not only_reads(invocation.arguments["command"])
