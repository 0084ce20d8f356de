"""A vCard 2.1, 3 or 4 as a list of lines, so that what a change does not touch is saved as it came."""

import quopri
import re
from io import StringIO
from typing import NamedTuple

from vobject.base import ParseError, getLogicalLines, parseLine  # type: ignore[import-untyped]

from infer.core.errors import ToolError

QUOTED = "QUOTED-PRINTABLE"
WIDTH = 74  # bytes, after the space that continues a line


class Line(NamedTuple):
    raw: str
    name: str = ""  # empty for a line that cannot be read
    group: str = ""  # Apple ties a label to a value through one
    parameters: tuple[tuple[str, ...], ...] = ()  # each is a name and its values; 2.1 has bare values too
    parts: tuple[str, ...] = ()  # the value, split at its semicolons

    @property
    def text(self) -> str:
        return ";".join(self.parts)

    @property
    def types(self) -> list[str]:
        named = (each[1:] or each for each in self.parameters if len(each) == 1 or each[0] == "TYPE")
        return [kind for each in named for kind in ",".join(each).lower().split(",") if kind != QUOTED.lower()]


class Card:
    def __init__(self, text: str) -> None:
        rows = re.split(r"\r*\n|\r", text.lstrip("\ufeff").strip())
        logical = list(getLogicalLines(StringIO("\n".join(rows))))
        lasts = [number - 1 for _, number in logical[1:]] + [len(rows)]
        self.lines = [
            _read(line, "\r\n".join(rows[number - 1 : last]))
            for (line, number), last in zip(logical, lasts, strict=False)
        ]
        if [line.name for line in self.lines[:1] + self.lines[-1:]] != ["BEGIN", "END"]:
            raise ToolError("It is not a whole vCard.")

    def __str__(self) -> str:
        return "".join(f"{line.raw}\r\n" for line in self.lines)

    def all(self, *names: str) -> list[Line]:
        return [line for line in self.lines if line.name in names]

    def label(self, line: Line) -> str:
        own = [each.text.strip() for each in self.all("X-ABLABEL") if line.group and each.group == line.group]
        kinds = [kind for kind in line.types if kind not in ("internet", "voice")]
        return ", ".join([each.removeprefix("_$!<").removesuffix(">!$_") for each in own] or kinds)

    def put(self, name: str, *parts: str, over: Line | None = None) -> None:
        """A line that is written over keeps its place and its labels."""
        old = over or Line("")
        kept = [each for each in old.parameters if each[0] not in ("ENCODING", "CHARSET", "VALUE", QUOTED)]
        head = ";".join([f"{old.group}.{name}".lstrip("."), *map(_parameter, kept)])
        parts = tuple(re.sub(r"[\x00-\x08\x0b-\x1f]", "", re.sub(r"\r\n?", "\n", part)) for part in parts)
        if any(line.text.strip() == "2.1" for line in self.all("VERSION")):
            value = ";".join(part.replace(";", r"\;") for part in parts)
            if not (value.isascii() and value.isprintable()):
                head += f";CHARSET=UTF-8;ENCODING={QUOTED}"
                value = "=\r\n".join(re.findall(".{1,72}", "".join(f"={byte:02X}" for byte in value.encode())))
            raw = f"{head}:{value}"
        else:
            raw = _folded(f"{head}:" + ";".join(re.sub(r"[\\;,]", r"\\\g<0>", p).replace("\n", r"\n") for p in parts))
        at = self.lines.index(over) if over else len(self.lines) - 1
        self.lines[at : at + bool(over)] = [Line(raw, name, old.group, tuple(kept), parts)]

    def remove(self, line: Line) -> None:
        labels = [each for each in self.all("X-ABLABEL") if line.group and each.group == line.group]
        self.lines = [each for each in self.lines if each != line and each not in labels]


def _read(logical: str, raw: str) -> Line:
    try:
        name, found, value, group = parseLine(logical)
        parameters = tuple((key.upper(), *rest) for key, *rest in found)
        if any(each[-1].upper() == QUOTED for each in parameters):
            charset = next((each[-1] for each in parameters if each[0] == "CHARSET"), "utf-8")
            value = quopri.decodestring(value.encode()).decode(charset, "replace").replace("\r\n", "\n")
    except (ParseError, LookupError):
        return Line(raw)
    parts = re.findall(r";((?:[^\\;]|\\.?)*+)", f";{value}", re.DOTALL)
    plain = (re.sub(r"\\([\\;,:nN])", lambda m: "\n" if m[1] in "nN" else m[1], part) for part in parts)
    return Line(raw, name.upper(), group or "", parameters, tuple(plain))


def _parameter(parameter: tuple[str, ...]) -> str:
    name, *values = parameter
    quoted = ",".join(f'"{value}"' if re.search("[,;:]", value) else value for value in values)
    return f"{name}={quoted}" if values else name


def _folded(line: str) -> str:
    rows = [""]
    for char in line:
        if len((rows[-1] + char).encode(errors="replace")) > WIDTH:
            rows.append("")
        rows[-1] += char
    return "\r\n ".join(rows)
