"""Changes one entry in the text of a YAML file, and no other byte.

Loading and dumping would lose the comments that follow a changed list, and a file that has only comments.
"""

import json
import re
from typing import Any

from ruamel.yaml import YAML, MappingNode, ScalarNode, SequenceNode

from infer.host.settings.keys import Key


def put(text: str, spelling: Key, value: Any) -> str:
    mapping, rest = YAML(typ="safe", pure=True).compose(text), spelling
    if not isinstance(mapping, MappingNode):
        return _add_lines(text, len(text), 0, rest, value)
    while entry := _entry(mapping, rest[0]):
        (name, old), rest = entry, rest[1:]
        if rest and isinstance(old, MappingNode):
            mapping = old
        elif rest and _is_blank(old) and not mapping.flow_style:
            return _add_lines(text, name.end_mark.index, name.start_mark.column + 2, rest, value)
        else:
            return f"{text[: name.end_mark.index]}: {_inline(nest(rest, value))}{text[_end(text, name, old) :]}"
    if not mapping.flow_style:
        return _add_lines(text, _end(text, *mapping.value[-1]), mapping.value[0][0].start_mark.column, rest, value)
    at = _end(text, *mapping.value[-1]) if mapping.value else mapping.end_mark.index - 1
    return text[:at] + (", " if mapping.value else "") + _inline(nest(rest, value))[1:-1] + text[at:]


def remove(text: str, spelling: Key) -> str:
    """A section that is left empty goes too."""
    mapping = YAML(typ="safe", pure=True).compose(text)
    for step in spelling[:-1]:
        mapping = _entry(mapping, step)[1]
    name, value = _entry(mapping, spelling[-1])
    start, end = name.start_mark.index, _end(text, name, value)
    if mapping.flow_style:
        text = text[:start] + re.sub(r"^\s*,\s*", "", text[end:])
    else:
        text = text[: start - name.start_mark.column] + text[end:].partition("\n")[2]
    return remove(text, spelling[:-1]) if spelling[:-1] and len(mapping.value) == 1 else text


def nest(names: Key, value: Any) -> Any:
    return {names[0]: nest(names[1:], value)} if names else value


def _entry(mapping: Any, name: str) -> Any:
    return next((entry for entry in mapping.value if entry[0].value == name), None)


def _is_blank(node: Any) -> bool:
    return bool(node.start_mark.index == node.end_mark.index)


def _end(text: str, name: Any, value: Any) -> int:
    """Where an entry ends, before the comments and blank lines that the parser counts as part of it."""
    if _is_blank(value):
        return text.index(":", name.end_mark.index) + 1
    if isinstance(value, ScalarNode) or value.flow_style:
        return len(text[: value.end_mark.index].rstrip())
    return _end(text, name, value.value[-1]) if isinstance(value, SequenceNode) else _end(text, *value.value[-1])


def _add_lines(text: str, after: int, indent: int, names: Key, value: Any) -> str:
    line, _, following = text[after:].partition("\n")
    before = text[:after] + line
    lines = "\n".join(f"{' ' * (indent + 2 * depth)}{_inline(name)}:" for depth, name in enumerate(names))
    return before + ("\n" if before and not before.endswith("\n") else "") + f"{lines} {_inline(value)}\n{following}"


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(name)}: {_inline(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str) and re.fullmatch(r"(?i)(?!(true|false|null)$)[a-z][\w./-]*(:[\w./-]+)*", value, re.ASCII):
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
