"""A turn's checkpoint stays open for as long as the turn, or any call that began in it, is running."""

import errno
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.checkpoints.store import OutOfOrder
from infer.host.checkpoints.turn import Notices, Turn, holds_home
from infer.host.files import make_private_folder
from infer.host.tools.approvals import say_refused

CLOSED = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOENT, errno.ENOTDIR, errno.EEXIST)


class Recorder:
    def __init__(self, ctx: Context, title: str) -> None:
        self._ctx, self._title = ctx, title
        self._lock = threading.Lock()
        self._holders = 1
        self._turn: Turn | None = None

    @contextmanager
    def watching(self, ctx: Context, path: str | None) -> Iterator[None]:
        """That path, or else the whole workspace. Raises ToolError if it should be saved first, and cannot be."""
        with ExitStack() as stack:
            try:
                with self._lock:
                    turn = self._turn = self._turn or Turn(self._ctx, self._title)
                stack.enter_context(turn.command(ctx) if path is None else turn.file_tool(ctx, path))
            except OutOfOrder as error:
                self._refuse_unless_exempt(ctx, error, is_command=path is None)
            yield

    def hold(self) -> None:
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if self._turn and not self._holders:
                self._turn.end()

    def _refuse_unless_exempt(self, ctx: Context, error: OutOfOrder, *, is_command: bool) -> None:
        notices, folder = self._ctx.use(Notices), self._ctx.settings.home / ".infer"
        if _takes_no_files(folder):
            notices.once(f"Changes cannot be undone, because {folder} cannot be written.")
        elif is_command and (notices.too_big or holds_home(self._ctx.settings)):
            notices.once(str(error))
        else:
            reason = "the change could not be undone"
            say_refused(ctx, reason, f"{error}\nTo work without undo, set checkpoints.enabled to false.")
            raise ToolError(ctx.prompts("refused-by-rule", reason=f"{reason}. {error}"))


def _takes_no_files(folder: Path) -> bool:
    """By design, as in a container with no home, and not for want of space."""
    from tempfile import TemporaryFile

    try:
        make_private_folder(folder)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        return error.errno in CLOSED
    return False
