"""One fact file: an entity or an episode. docs/memory.md states the format, which every later release must read."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.files.frontmatter import read_frontmatter

SUMMARY_CHARS = 160
FIELD = re.compile(r"""(  )?([a-z_]+):(?: (["\[].*)| ((?!(?i:true|false|null)$)[^\W\d](?:[^:#]|:\S)*))?""")
BULLET = re.compile(r"^\s*[-*+]\s+")


class Note:
    def __init__(self, fields: Json, body: str) -> None:
        """Whatever a person added to `fields` or `body` is written back."""
        metadata = fields.pop("metadata", None)
        self.fields, self.body = fields, body
        self.metadata: Json = metadata if isinstance(metadata, dict) else {}

    @classmethod
    def read(cls, path: Path) -> "Note":
        with suppress(OSError, ValueError):
            return cls(*_read_plain(path))
        return cls(*read_frontmatter(path))

    @classmethod
    def salvage(cls, path: Path) -> "Note":
        """A damaged file can still be found and shown."""
        with suppress(InferError):
            return cls.read(path)
        with suppress(OSError):
            return cls({}, path.read_text("utf-8-sig", "replace"))
        return cls({}, "")

    def __getitem__(self, key: str) -> str:
        return one_line(value) if (value := self._value(key)) else ""

    @property
    def tags(self) -> list[str]:
        tags = self._value("tags") or []
        return [one_line(tag) for tag in (tags if isinstance(tags, list) else str(tags).split(","))]

    @property
    def relations(self) -> list[Any]:
        relations = self._value("relations") or []
        return relations if isinstance(relations, list) else [relations]

    @property
    def facts(self) -> list[str]:
        return [fact for line in self.body.split("\n") if (fact := fact_in(line))]

    @property
    def is_episode(self) -> bool:
        return bool(self["ts"])

    @property
    def summary(self) -> str:
        return (self["description"] or ": ".join(filter(None, [self["name"], *self.facts[:1]])))[:SUMMARY_CHARS]

    def add_facts(self, facts: list[str]) -> None:
        known = {fact.casefold() for fact in self.facts}
        for fact in map(fact_in, facts):
            if fact and fact.casefold() not in known:
                known.add(fact.casefold())
                self.body = f"{self.body}\n- {fact}".lstrip("\n")

    def remove_fact(self, fact: str) -> bool:
        lines = self.body.split("\n")
        kept = [line for line in lines if fact_in(line).casefold() != fact_in(fact).casefold()]
        self.body = "\n".join(kept).strip()
        return kept != lines

    def as_markdown(self) -> str:
        head = [*_lines(self.fields, ""), "metadata:", *_lines(self.metadata, "  ")]
        return "\n".join(["---", *head, "---", "", self.body]).rstrip() + "\n"

    def _value(self, key: str) -> Any:
        return self.metadata.get(key) or self.fields.get(key)


def one_line(value: object) -> str:
    return " ".join(str(value).encode(errors="replace").decode().split())


def fact_in(line: str) -> str:
    return one_line(BULLET.sub("", line))


def _lines(fields: Json, indent: str) -> list[str]:
    """JSON is YAML too, once the characters that YAML forbids are escaped."""
    pairs = ((key if key.isidentifier() else json.dumps(key), value) for key, value in fields.items())
    lines = (f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in pairs)
    forbidden = "[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]"
    return [
        re.sub(forbidden, lambda char: json.dumps(char[0])[1:-1].replace("\x7f", r"\u007f"), line) for line in lines
    ]


def _read_plain(path: Path) -> tuple[Json, str]:
    """Front matter as programs write it, or a ValueError. A YAML parser takes fifty times as long."""
    with open(path, "rb", buffering=0) as file:  # text mode takes half as long again
        text = file.readall().decode().removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    before, head, body = f"\n{text}".split("\n---\n", 2)
    fields: Json = {}
    section: Json | None = None
    for line in head.split("\n"):
        if before or not (field := FIELD.fullmatch(line)):
            raise ValueError(line)
        indent, key, quoted, plain = field.groups()
        value = json.loads(quoted) if quoted else plain and plain.strip()
        if not indent:
            section = {} if value is None else None
            fields[key] = section if value is None else value
        elif section is None:
            raise ValueError(line)
        else:
            section[key] = value
    return fields, body.strip()
