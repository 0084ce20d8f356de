"""A turn's checkpoint stays open for as long as the turn, or any call that began in it, is running."""

import threading
from contextlib import AbstractContextManager, nullcontext

from infer.core.context import Context
from infer.host.checkpoints.turn import Notices, Turn


class Recorder:
    def __init__(self, ctx: Context, title: str) -> None:
        self._lock = threading.Lock()
        self._holders = 1
        self._turn: Turn | None = None
        with ctx.use(Notices).of_failure():
            self._turn = Turn(ctx, title)

    def watching(self, ctx: Context, path: str | None) -> AbstractContextManager[None]:
        """That path, or else the whole workspace."""
        if not self._turn:
            return nullcontext()
        return self._turn.command(ctx) if path is None else self._turn.file_tool(ctx, path)

    def hold(self) -> None:
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if self._turn and not self._holders:
                self._turn.end()
