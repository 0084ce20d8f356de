"""Files that come from elsewhere, such as downloads. They are saved as the file tools would save them."""

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.rules import Write
from infer.host.editing import disk
from infer.host.sandbox.boundary import Boundary


def permitted(ctx: Context, path: str) -> str:
    """The path with its links resolved, or a ToolError."""
    if ctx.mode == "plan":
        raise ToolError("Plan mode saves no files.")
    return ctx.use(Boundary.of).may_write(path)


def save_new(ctx: Context, path: str, content: bytes) -> None:
    """Whole or not at all, never over another file, and so that undo removes it."""
    real = permitted(ctx, path)
    with disk.explained("save", path):
        ctx.through_rules("around_write", lambda _: disk.save(real, None, content), Write(path, path))
