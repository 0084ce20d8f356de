"""Bytes as text and back again without loss, and the plain form of a text that the model sees."""

import codecs
import re
from typing import NamedTuple

HEAD = 8192  # the bytes that tell a file's kind
BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",  # it begins like the next
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF32_BE: "utf-32-be",
}
STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}
LINE_END = re.compile(r"(\r\n|\r|\n)")
UNDECODED = re.compile("[\ud800-\udfff]")


class Encoding(NamedTuple):
    codec: str = "utf-8"
    bom: bytes = b""

    @property
    def errors(self) -> str:
        return "surrogateescape" if self.codec in ("utf-8", "cp1252") else "surrogatepass"

    def decode(self, data: bytes) -> str:
        return data.removeprefix(self.bom).decode(self.codec, self.errors)

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec, self.errors)


def declared_encoding(head: bytes) -> Encoding | None:
    """What a file's first bytes say. None for a binary file."""
    for bom, codec in BOMS.items():
        if head.startswith(bom):
            return Encoding(codec, bom)
    return None if b"\0" in head[:HEAD] else Encoding()


def encoding_of(data: bytes) -> Encoding | None:
    """A file in which no accent is UTF-8 comes from an older Windows or Unix program, and must stay fit for it."""
    encoding = declared_encoding(data)
    if encoding == Encoding() and not data.isascii() and data.decode(errors="ignore").isascii():
        return Encoding("cp1252")
    return encoding


def plain(text: str) -> str:
    """Every line ends in LF and stray bytes are letters. Within a line, each character keeps its position."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return UNDECODED.sub(lambda stray: STRAY_BYTES.get(ord(stray[0]), "\ufffd"), text)
