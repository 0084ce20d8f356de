"""Reading YAML and JSON files of settings."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from infer.core.errors import InferError
from infer.host.files import cached, stamp
from infer.host.settings import keys
from infer.host.settings.keys import Key

# Keys and sections of inference-gateway's config.yaml that have no meaning here.
FOREIGN = """
    agent.max_concurrent_tools agent.verbose_tools chat.theme client.retry.backoff_multiplier client.retry.enabled
    client.retry.retryable_status_codes conversation.title_generation.interval export
    gateway.docker gateway.exclude_models gateway.include_models gateway.oci logging storage.d1
    tools.agent.mode tools.edit.strict_whitespace tools.grep.backend
"""


class Entry(NamedTuple):
    spelling: Key  # the names that lead to it in the file
    key: Key
    value: Any
    known: bool


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InferError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InferError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def read_mapping(path: Path) -> dict[str, Any]:
    """A file's content as plain JSON data."""
    return parse_mapping(path, read_text(path))


def parse_data(path: Path, text: str) -> Any:
    return _parse_json(path, text) if path.suffix == ".json" else _parse_yaml(path, text)


def parse_mapping(path: Path, text: str) -> dict[str, Any]:
    data = parse_data(path, text)
    if not isinstance(data, dict | None):
        raise InferError(f"{path} must hold keys with values, such as `agent.model: local`. Correct the file.")
    return data or {}


def _parse_json(path: Path, text: str) -> Any:
    try:
        return json.loads(text) if text.strip() else None
    except json.JSONDecodeError as error:
        raise InferError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Correct the file.") from None


def _parse_yaml(path: Path, text: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return json.loads(json.dumps(YAML(typ="safe", pure=True).load(text), default=str))
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        # What the parser adds after these words is the user's value, which may be a secret.
        problem = str(getattr(error, "problem", None) or error).splitlines()[0].partition(" with value")[0]
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InferError(f"{place}: not valid YAML ({problem}). Correct the file.") from None


def read_settings(home: Path, path: Path, section: Key) -> tuple[dict[Key, Any], str]:
    """A file's raw values by key, and a notice about its unknown keys, if it has any."""
    import zlib

    reader = (stamp(Path(__file__)), zlib.crc32(" ".join(keys.SPELLINGS).encode()), section)
    pairs, notice = cached(home, "settings", [path], lambda: _sort_out(path, section), reader)
    return {tuple(key): value for key, value in pairs}, notice


def entries(mapping: dict[str, Any], section: Key, within: Key = ()) -> Iterator[Entry]:
    for name, value in mapping.items():
        key = keys.below(section, name)
        if not keys.find(key) and not (isinstance(value, dict) and keys.is_section(key)):
            key = keys.parse(name, section) or key
        if found := keys.find(key):
            yield Entry((*within, name), found[1], value, known=True)
        elif isinstance(value, dict) and keys.is_section(key):
            yield from entries(value, key, (*within, name))
        else:
            yield Entry((*within, name), key, value, known=False)


def _sort_out(path: Path, section: Key) -> tuple[list[tuple[Key, Any]], str]:
    known: dict[Key, Any] = {}
    unknown = []
    for spelling, key, value, is_known in entries(read_mapping(path), section):
        if value in (None, ""):  # generated files are full of blanks, which must not hide a weaker file's values
            continue
        if not is_known:
            if ".".join(key) not in FOREIGN.split():
                unknown.append(".".join(key) + _first_leaf(value))
        elif key not in known or key == section + spelling:  # the proper spelling beats the others
            known[key] = value
    return list(known.items()), _about_unknown(path, unknown)


def _first_leaf(value: Any) -> str:
    """Lets a misspelt section be compared with whole keys."""
    first = next(iter(value), None) if isinstance(value, dict) else None
    return f".{first}{_first_leaf(value[first])}" if first else ""


def _about_unknown(path: Path, unknown: list[str]) -> str:
    if not unknown:
        return ""
    hints = [(key, keys.nearest(key)) for key in unknown[:3]]
    named = [f"{key} (nearest: {near})" if near else key for key, near in hints]
    return f"{path}: ignored unknown key{'s' * (len(unknown) > 1)} {first_few(named + unknown[3:])}."


def first_few(names: list[str]) -> str:
    """A list that stays one short line, even where the names are a stranger's."""
    shown = ", ".join(" ".join(name[:120].split()) for name in names[:3])
    return shown + (f" and {len(names) - 3} more" if names[3:] else "")
