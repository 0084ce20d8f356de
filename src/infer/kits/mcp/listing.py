"""What a server offered when it was last reached, kept on disk so that it need not be started to ask."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from infer.core.context import Context
from infer.core.messages import Json
from infer.host.files import write_private
from infer.kits.mcp.entries import Entry

LONGEST_NAME = 64


def safe_name(text: str) -> str:
    """A name that every provider accepts. One that had to change ends in a checksum, which keeps it distinct."""
    if text.isascii() and text.replace("-", "").replace("_", "").isalnum() and len(text) <= LONGEST_NAME:
        return text
    plain = "".join(each if each.isascii() and (each.isalnum() or each == "-") else "_" for each in text)
    return f"{plain[: LONGEST_NAME - 5]}_{zlib.crc32(ascii(text).encode()) & 0xFFFF:04x}"


class SavedListing:
    """Two lines of JSON: the names of the tools, which every start reads, and then the whole listing."""

    def __init__(self, ctx: Context, entry: Entry) -> None:
        key = zlib.crc32(ascii((entry.fields, entry.file, ctx.user.name)).encode())
        self._path = f"{ctx.settings.home}/.infer/cache/mcp/{safe_name(entry.name)}-{key:08x}.jsonl"
        self._listing: Json | None = None
        self.names: tuple[str, ...] | None = None
        with suppress(OSError, ValueError, TypeError), open(self._path, "rb") as file:
            self.names = tuple(json.loads(file.readline()))

    def read(self) -> Json | None:
        if self._listing is None:
            with suppress(OSError, ValueError, IndexError), open(self._path, "rb") as file:
                self._listing = json.loads(file.readlines()[1])
        return self._listing

    def write(self, names: tuple[str, ...], listing: Json) -> None:
        self.names, self._listing = names, listing
        with suppress(OSError):
            write_private(Path(self._path), f"{json.dumps(names)}\n{json.dumps(listing)}\n")
