"""From the ways in which people spell a key to its row in the schema."""

from functools import cache

from infer.host.settings.schema import SCHEMA
from infer.host.settings.schema.setting import Setting

Key = tuple[str, ...]  # not dotted text, because a name such as `gpt-4.1` has dots of its own

RENAMED_TOOLS = {"multi_edit": "edit", "todo_write": "todo", "ask_user_question": "ask_user"}
SPELLINGS = {alias: row for row in SCHEMA.values() for alias in row.aliases} | SCHEMA


def find(key: Key) -> tuple[Setting, Key] | None:
    """The row of a key or alias, and the key's proper spelling."""
    if (row := SCHEMA.get(".".join(key))) and row.key.count(".") == len(key) - 1:
        return row, key
    for pattern, row in _patterns(key[0]):
        if len(pattern) == len(key) and pattern[-1] in ("*", key[-1]) and _fits(pattern, key):
            names = (name for part, name in zip(pattern, key, strict=True) if part == "*")
            return row, tuple(next(names) if part == "*" else part for part in row.key.split("."))
    return None


def row_of(key: Key) -> Setting:
    found = find(key)
    if not found:
        raise KeyError(".".join(key))
    return found[0]


def is_section(key: Key) -> bool:
    has_more = any(len(pattern) > len(key) and _fits(pattern, key) for pattern, _ in _patterns(key[0]))
    return has_more and ".".join(key) not in SCHEMA


def children(section: Key) -> list[str]:
    """The names that the schema has right below a section, without aliases and wildcards."""
    patterns = _proper_keys(f"{section[0]}." if section else "")
    below = (parts[len(section)] for parts in patterns if len(parts) > len(section) and _fits(parts, section))
    return [name for name in dict.fromkeys(below) if name != "*"]


def below(section: Key, name: str) -> Key:
    """The key of `name` in a section. Tools may go by inference-gateway's names, such as `WebFetch`."""
    if section in (("tools",), ("prompts", "tools")) and "__" not in name:
        pairs = zip(" " + name, name, strict=False)
        name = "".join("_" * (before.islower() and this.isupper()) + this for before, this in pairs).lower()
        name = RENAMED_TOOLS.get(name, name)
    return (*section, name)


def parse(dotted: str, section: Key = ()) -> Key | None:
    """The setting or section that dotted text names. A name takes as few of the dots as it can."""
    parts = dotted.split(".")
    for end in range(1, len(parts) + 1):
        key = below(section, ".".join(parts[:end]))
        if end == len(parts):
            found = find(key)
            return found[1] if found else key if is_section(key) else None
        if is_section(key) and (whole := parse(".".join(parts[end:]), key)):
            return whole
    return None


def nearest(dotted: str) -> str:
    """The real key that was most likely meant, or nothing."""
    from difflib import get_close_matches

    parts = dotted.split(".")
    candidates = (_fill(key.split("."), parts) for key in SPELLINGS)
    return "".join(get_close_matches(dotted, [key for key in candidates if key != dotted], n=1))


def variable_name(dotted: str) -> str:
    return "INFER_" + dotted.upper().replace(".", "_").replace("-", "_").replace("/", "_").replace(":", "_")


def _fill(pattern: list[str], parts: list[str]) -> str:
    return ".".join(parts[at] if part == "*" and at < len(parts) else part for at, part in enumerate(pattern))


def _fits(pattern: Key | list[str], key: Key) -> bool:
    return all(part in ("*", name) for part, name in zip(pattern, key, strict=False))


@cache
def _proper_keys(start: str) -> list[list[str]]:
    return [key.split(".") for key in SCHEMA if key.startswith(start)]


@cache
def _patterns(first: str) -> list[tuple[Key, Setting]]:
    """The spellings that start with `first`, the most specific first."""
    spellings = [key for key in SPELLINGS if key.startswith(first) and key.partition(".")[0] == first]
    return [(tuple(key.split(".")), SPELLINGS[key]) for key in sorted(spellings, key=lambda key: key.count("*"))]
