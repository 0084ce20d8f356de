"""A file or folder as the model sees it: a page at a time, whatever its size."""

import io
import os
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import BinaryIO

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Result
from infer.host.editing import disk
from infer.host.editing.encoding import HEAD, Encoding, declared_encoding, plain
from infer.host.editing.numbering import MAX_WIDTH, numbered
from infer.host.files.attachments import MAX_IMAGE, data_url, image_type
from infer.host.sandbox.boundary import Boundary
from infer.host.secrets import Secrets
from infer.kits.files.missing import no_such_file
from infer.kits.files.seen import seen_note

MAX_LINES = 2000
MAX_CHARACTERS = 40_000
CHUNK = 1 << 16


def read_path(ctx: Context, path: str, offset: int, limit: int) -> Result:
    if offset < 0 or limit < 0:
        raise ToolError("offset and limit cannot be negative. For the end of a file, run tail.")
    first, limit = min(max(offset, 1), 1 << 60), min(limit or MAX_LINES, MAX_LINES)
    with disk.explained("read", path):
        real = ctx.use(Boundary.of).may_read(path)
        if os.path.isdir(real):
            return Result(_page(_entries(real)[first - 1 :], first, limit, "entry") or _nothing(path, first))
        if not os.path.lexists(real):
            raise no_such_file(ctx, path, real)
        with disk.open_file(real) as file:
            return _read_file(ctx, path, real, file, first, limit)


def _read_file(ctx: Context, path: str, real: str, file: BinaryIO, first: int, limit: int) -> Result:
    head, size = file.read(HEAD), os.fstat(file.fileno()).st_size
    file.seek(0)
    if kind := image_type(head):
        return image_result(path, kind, file.read(MAX_IMAGE + 1))
    if head.startswith(b"%PDF-"):
        return Result(_page(pdf_pages(ctx, path, file, first), first, limit, "page") or _nothing(path, first))
    if not (encoding := declared_encoding(head)):
        raise ToolError(f"{path} is binary ({size} bytes). Look into it with a command such as file, xxd or iconv.")
    seen = None
    if size <= disk.MAX_SIZE:
        data = file.read(disk.MAX_SIZE)
        file, seen = io.BytesIO(data), seen_note(real, data)
    lines = islice(_lines(ctx, file, encoding), first - 1, None)
    shown = map(numbered, count(first), (_masked_if_cut(ctx, plain(line)) for line in lines))
    return Result(_page(shown, first, limit, "line") or _nothing(path, first), extra=seen)


def _page(items: Iterable[str], first: int, limit: int, unit: str) -> str:
    shown: list[str] = []
    size = 0
    for item in items:
        size += len(item) + 1
        if len(shown) == limit or (shown and size > MAX_CHARACTERS):
            following = first + len(shown)
            shown.append(f"[More follows {unit} {following - 1}. To go on, read with offset {following}.]")
            break
        shown.append(item)
    return "\n".join(shown)


def _nothing(path: str, first: int) -> str:
    if first > 1:
        raise ToolError(f"{path} ends before offset {first}. Give a smaller one.")
    return f"[{path} is empty.]"


def _entries(real: str) -> list[str]:
    with disk.parent_of(real) as (parent, name):
        folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        return sorted(plain(entry.name) + "/" * entry.is_dir(follow_symlinks=False) for entry in os.scandir(folder))
    finally:
        os.close(folder)


def _lines(ctx: Context, file: BinaryIO, encoding: Encoding) -> Iterator[str]:
    """Of a very long line, only the start is ever in memory."""
    file.seek(len(encoding.bom))
    text = io.TextIOWrapper(file, encoding.codec, encoding.errors if encoding.codec == "utf-8" else "replace")
    while line := text.readline(CHUNK):
        ctx.cancel.check()
        yield line.removesuffix("\n")
        while line and not line.endswith("\n"):
            ctx.cancel.check()
            line = text.readline(CHUNK)


def _masked_if_cut(ctx: Context, text: str) -> str:
    """The rule that masks results would not know half a secret."""
    return ctx.use(Secrets).mask(text) if len(text) > MAX_WIDTH else text


def image_result(path: str, kind: str, data: bytes) -> Result:
    if len(data) > MAX_IMAGE:
        raise ToolError(f"{path} is larger than {MAX_IMAGE >> 20} MiB. Read a smaller copy.")
    return Result(f"[{path} is a {kind} image.]", images=[data_url(f"image/{kind}", data)])


def pdf_pages(ctx: Context, path: str, file: BinaryIO, first: int) -> Iterator[str]:
    import logging

    from pypdf import PdfReader
    from pypdf.errors import DependencyError, PyPdfError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it warns on stderr of each flaw that it mends
    try:
        pages = PdfReader(file).pages
        for number in range(first, len(pages) + 1):
            ctx.cancel.check()
            text = _masked_if_cut(ctx, plain(pages[number - 1].extract_text()).strip())
            cut = text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]} [The page goes on.]"
            yield f"[Page {number} of {len(pages)}]\n{cut or '[No text. The page may be a scan.]'}"
    except (PyPdfError, DependencyError) as error:
        raise ToolError(f"{path} is a damaged or encrypted PDF: {error}") from None
