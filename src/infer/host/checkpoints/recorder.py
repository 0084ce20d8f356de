"""A turn's checkpoint stays open for as long as the turn, or any call that began in it, is running."""

import threading
from contextlib import AbstractContextManager, nullcontext

from infer.core.context import Context
from infer.core.tools import Effect, Invocation
from infer.host.checkpoints.turn import Notices, Turn


class Recorder:
    def __init__(self, ctx: Context, title: str) -> None:
        self._lock = threading.Lock()
        self._holders = 1
        self._turn: Turn | None = None
        with ctx.use(Notices).of_failure():
            self._turn = Turn(ctx, title)

    def watching(self, ctx: Context, invocation: Invocation) -> AbstractContextManager[None]:
        if not self._turn:
            return nullcontext()
        path = invocation.arguments.get("path")
        if isinstance(path, str) and Effect.EXECUTES not in invocation.tool.effects:
            return self._turn.file_tool(ctx, path)
        return self._turn.command(ctx)

    def hold(self) -> None:
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if self._turn and not self._holders:
                self._turn.end()
