"""One row of the schema."""

from typing import Any, NamedTuple


class Setting(NamedTuple):
    key: str  # dotted; `*` stands for a name of the user's choice
    kind: Any  # str, int, float, bool, list (of text), dict (free-form), or a tuple of the allowed words
    default: Any
    doc: str
    harmless: bool = False  # whether a project that is not trusted may set it
    secret: bool = False
    aliases: tuple[str, ...] = ()
    fields: tuple[Any, ...] = ()  # one Setting for each field, where a list holds records instead of text
