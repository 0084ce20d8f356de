"""Server-sent events whose data is JSON."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

DONE = "[DONE]"


def json_events(chunks: Iterable[bytes]) -> Iterator[Any]:
    """Each event's data, parsed, or DONE. A server that ignores `stream` sends one JSON value; that is one event."""
    chunks = iter(chunks)
    start = b""
    for chunk in chunks:
        start += chunk
        if len(start.strip()) > 3:
            break
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"{", b"[")):
        yield json.loads(b"".join([start, *chunks]))
        return
    for data in _data(chain([start], chunks)):
        yield DONE if data == DONE else json.loads(data, strict=False)


def lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Lines that end in LF or CRLF, wherever the chunks were cut."""
    pieces: list[bytes] = []
    for chunk in chunks:
        pieces.append(chunk)
        if b"\n" in chunk:
            *whole, rest = b"".join(pieces).replace(b"\r\n", b"\n").split(b"\n")
            pieces = [rest]
            yield from whole
    yield b"".join(pieces)


def _data(chunks: Iterable[bytes]) -> Iterator[str]:
    data: list[bytes] = []
    for line in chain(lines(chunks), [b""]):
        if line.startswith(b"data:"):
            data.append(line[5:])
        elif not line and data:
            if text := b"\n".join(data).strip().decode(errors="replace"):
                yield text
            data.clear()
