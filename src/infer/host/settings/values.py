"""From what a file, variable or flag says to a value of the setting's kind."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from infer.host.settings.schema.setting import Setting

MASK = "********"
KINDS = {
    str: "text",
    int: "a whole number, 0 or more",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a mapping",
}


def describe(row: Setting) -> str:
    if isinstance(row.kind, tuple):
        return "one of " + ", ".join(word or '""' for word in row.kind)
    return "a list of records" if row.fields else KINDS[row.kind]


def convert(row: Setting, value: Any) -> Any:
    """Raises a ValueError whose text completes a sentence that starts with the key."""
    converted = None
    with suppress(ValueError, RecursionError):
        converted = _as_kind(row, value)
    if converted is None:
        raise ValueError(f"must be {describe(row)}" + ("" if holds_secret(row) else f", not {value!r:.60}"))
    return [_record(row.fields, record) for record in converted] if row.fields else converted


def default(row: Setting) -> Any:
    return row.default.copy() if isinstance(row.default, list | dict) else row.default


def _as_kind(row: Setting, value: Any) -> Any:
    if row.kind is list or row.kind is dict:
        return _collection(row, value)
    if isinstance(value, list | dict):
        return None
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    if row.kind is str:
        return text
    word = text.strip().lower()
    if row.kind is bool:
        return True if word in ("true", "yes", "on", "1") else False if word in ("false", "no", "off", "0") else None
    if row.kind is int or row.kind is float:
        return _number(row.kind, float(word))
    return next((allowed for allowed in row.kind if allowed.lower() == word), None)


def _number(kind: type, number: float) -> float | None:
    if kind is int:
        return int(number) if number.is_integer() and number >= 0 else None
    return number if abs(number) < float("inf") else None


def _collection(row: Setting, value: Any) -> Any:
    of_text = row.kind is list and not row.fields
    if isinstance(value, str):
        if of_text and not value.lstrip().startswith(('["', "[]")):
            return [item.strip() for item in value.replace("\n", ",").split(",") if item.strip()]
        value = json.loads(value)
    if row.kind is dict:
        return value if isinstance(value, dict) else None
    if not isinstance(value, list | tuple) or any(isinstance(item, dict) == of_text for item in value):
        return None
    return [convert(row._replace(kind=str), item) for item in value if item is not None] if of_text else value


def _record(fields: tuple[Setting, ...], given: dict[str, Any]) -> dict[str, Any]:
    """Fields that the schema does not name are kept as they are."""
    record = dict(given)
    for field in fields:
        try:
            value = given.get(field.key)
            record[field.key] = default(field) if value is None else convert(field, value)
        except ValueError as error:
            raise ValueError(f"has a record whose {field.key} {error}") from None
    return record


def expand(value: Any, variable: Callable[[str, str | None], str]) -> Any:
    """Replaces `${NAME}` and `${NAME:-default}` with `variable(name, default)`. `$${` is a literal `${`."""
    if isinstance(value, list):
        return [expand(item, variable) for item in value]
    if isinstance(value, dict):
        return {name: expand(item, variable) for name, item in value.items()}
    if not isinstance(value, str) or "${" not in value:
        return value
    import re

    reference = r"\$\$\{|\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}"
    return re.sub(reference, lambda match: variable(match[1], match[2]) if match[1] else "${", value)


def holds_secret(row: Setting) -> bool:
    return row.secret or any(map(holds_secret, row.fields))


def secrets_in(row: Setting, value: Any) -> Iterator[str]:
    if row.secret and value:
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        yield from (str(part) for part in parts if part)
    for field in row.fields:
        for record in value or ():
            yield from secrets_in(field, record[field.key])


def mask(row: Setting, value: Any) -> Any:
    """The value as it may be shown."""
    if row.secret and value:
        return dict.fromkeys(value, MASK) if isinstance(value, dict) else MASK
    if row.fields and isinstance(value, list) and all(isinstance(record, dict) for record in value):
        fields = {field.key: field for field in row.fields}
        return [{n: mask(fields[n], v) if n in fields else v for n, v in record.items()} for record in value]
    if holds_secret(row) and value:
        return MASK
    if isinstance(value, str) and "://" in value and "@" in value:
        import re

        return re.sub(r"(://[^/:@\s]*:)[^/\s]+@", rf"\g<1>{MASK}@", value)
    return value
