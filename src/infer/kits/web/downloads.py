"""A download is a new file in a folder of its own, where no tool takes it for the project's settings or code."""

import os
import re
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from infer.core.context import Context
from infer.host.web.addresses import canonical_url
from infer.host.web.fetch import fetch
from infer.kits.received import permitted, save_new

FOLDER = "downloads"
MAX_NAME = 60


def save(ctx: Context, url: str) -> str:
    permitted(ctx, FOLDER)
    page = fetch(ctx.settings, url, ctx.cancel)
    path = _unused(ctx, _name(url))
    save_new(ctx, path, page.body)
    return f"Saved {path} ({page.media_type or 'no type'}, {len(page.body)} bytes)."


def _name(url: str) -> PurePosixPath:
    """From the URL that was approved: the server has no say in it."""
    last = PurePosixPath(unquote(urlsplit(canonical_url(url)).path)).name
    return PurePosixPath(re.sub(r"[^\w.+-]", "_", last)[-MAX_NAME:].lstrip(".-") or "download")


def _unused(ctx: Context, name: PurePosixPath) -> str:
    path, number = f"{FOLDER}/{name}", 1
    while os.path.lexists(ctx.workspace / path):
        number += 1
        path = f"{FOLDER}/{name.stem}-{number}{name.suffix}"
    return path
