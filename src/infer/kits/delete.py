"""Deleting a file, a link or a folder."""

import os
import shutil
from pathlib import Path

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, tool
from infer.host.editing import disk
from infer.host.editing.arguments import fit_file_arguments
from infer.host.editing.diff import diff
from infer.host.editing.encoding import encoding_of, plain
from infer.host.editing.previews import Previews
from infer.host.files import stamp
from infer.host.sandbox.boundary import Boundary, within
from infer.host.secrets import Secrets

MAX_LISTED = 40
MAX_SHOWN = 1 << 16


def _preview(ctx: Context, arguments: Json) -> str:
    path = arguments["path"]
    with disk.explained("delete", path):
        place, files = _doomed(ctx, path, arguments.get("recursive", False), arguments.get("force", False))
        ctx.use(Previews).remember({"delete": path}, _state(files))
        if not os.path.lexists(place):
            return f"Delete {path}, which does not exist."
        if os.path.islink(place):
            return f"Delete the link {path}. Its target, {os.readlink(place)}, stays."
        if os.path.isdir(place):
            names = [plain(os.path.relpath(file, place)) for file in files[:MAX_LISTED]]
            return "\n-".join([f"Delete the folder {path}. Files in it: {len(files)}", *names])
        return _as_diff(ctx, path, place) or f"Delete {path} ({os.path.getsize(place)} bytes)."


@tool(Effect.WRITES, check=fit_file_arguments, preview=_preview)
def delete(ctx: Context, path: str, recursive: bool = False, force: bool = False) -> str:
    """Delete a file or link. A folder that holds files needs recursive. With force, a missing path is no error."""
    with disk.explained("delete", path):
        place, files = _doomed(ctx, path, recursive, force)
        ctx.use(Previews).confirm({"delete": path}, _state(files))
        if not os.path.lexists(place):
            return f"{path} does not exist, so there was nothing to delete."
        with disk.parent_of(place) as (folder, name):
            if files == [place]:
                os.unlink(name, dir_fd=folder)
            else:
                shutil.rmtree(name, dir_fd=folder)
    return f"Deleted {path}."


def _doomed(ctx: Context, path: str, recursive: bool, force: bool) -> tuple[str, list[str]]:
    """Where the path itself is, though it be a link, and every file that would go."""
    boundary = ctx.use(Boundary.of)
    parent, name = os.path.split(os.path.normpath(path))
    place = os.path.join(boundary.may_read(parent), name)
    is_link = os.path.islink(place)
    if not is_link:
        place = boundary.may_read(path)
    if within(boundary.workspace, place) or ".git" in os.path.relpath(place, boundary.workspace).lower().split("/"):
        raise ToolError(f"{path} is the workspace or its git history, which only the user may delete.")
    boundary.may_write(parent if is_link else path)
    if place in boundary.protected and is_link:
        raise ToolError(f"{path} is protected: only the user may change it.")
    if not (force or os.path.lexists(place)):
        raise ToolError(f"{path} does not exist.")
    if is_link or not os.path.isdir(place):
        return place, [place]
    files = _files_in(ctx, path, place)
    if files and not recursive:
        raise ToolError(f"{path} is a folder that holds files. To delete them all, set recursive.")
    return place, files


def _files_in(ctx: Context, path: str, folder: str) -> list[str]:
    boundary = Boundary(ctx.settings)  # a new one, which knows of the protected files made since the start
    kept = [each for each in (*boundary.protected, *boundary.zones) if within(each, folder) and os.path.lexists(each)]
    files = []
    for parent, folders, names in os.walk(folder):
        ctx.cancel.check()
        kept += [f"{parent}/{name}" for name in folders + names if name.lower() == ".git"]
        files += [f"{parent}/{name}" for name in names]
        files += filter(os.path.islink, (f"{parent}/{name}" for name in folders))
    if kept:
        raise ToolError(f"{path} stays, as only the user may delete {os.path.relpath(kept[0], boundary.workspace)}.")
    return sorted(files)


def _state(files: list[str]) -> object:
    return [(file, stamp(Path(file))) for file in files]


def _as_diff(ctx: Context, path: str, place: str) -> str:
    if not os.path.isfile(place) or os.path.getsize(place) > MAX_SHOWN:
        return ""
    with disk.open_file(place) as file:
        data = file.read(MAX_SHOWN)
    encoding = encoding_of(data)
    text = data.removeprefix(encoding.bom).decode(encoding.codec, "replace") if encoding else ""
    return diff(path, ctx.use(Secrets).mask(plain(text)), None)
