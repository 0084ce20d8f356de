"""What to tell a model that names a file which is not there."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.sandbox.boundary import HIDDEN, NOT_SEARCHED, Boundary

MAX_SEARCHED = 5000


def no_such_file(ctx: Context, path: str, real: str) -> ToolError:
    boundary = ctx.use(Boundary.of)
    folder, name = os.path.split(real)
    places: dict[str, list[str]] = {}
    for top in (folder, boundary.workspace):
        for file in islice(_files(boundary, top), MAX_SEARCHED):
            places.setdefault(os.path.basename(file).lower(), []).append(file.removeprefix(f"{boundary.workspace}/"))
    near = dict.fromkeys(file for alike in get_close_matches(name.lower(), places, 3, 0.75) for file in places[alike])
    advice = f"Did you mean {' or '.join(islice(near, 3))}?" if near else "Read its folder to see what is there."
    return ToolError(f"{path} does not exist. {advice}")


def _files(boundary: Boundary, top: str) -> Iterator[str]:
    for parent, folders, files in islice(os.walk(top), MAX_SEARCHED):
        if boundary.access(parent) != HIDDEN:
            yield from (os.path.join(parent, name) for name in sorted(files))
        folders[:] = sorted(set(folders) - set(NOT_SEARCHED)) if top == boundary.workspace else []
