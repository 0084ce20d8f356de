"""YAML and JSON files that people write, as plain data or else an error that names the place."""

import json
from pathlib import Path
from typing import Any

from infer.core.errors import InferError
from infer.host.files import read_text

MAX_REPEATED = 1_000_000  # characters and items that a YAML file's aliases may add to it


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
    except (ValueError, RecursionError):
        raise InferError(f"{path}: a value is too long or too deeply nested. Correct the file.") from None


def _parse_yaml(path: Path, text: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        if "&" in text and "*" in text:
            _check_aliases(YAML(typ="safe", pure=True).compose(text), len(text) + MAX_REPEATED)
        return json.loads(json.dumps(YAML(typ="safe", pure=True).load(text), default=str))
    except (LookupError, AttributeError):  # the parser's answer to such as `!!bool maybe`
        raise InferError(f"{path}: not valid YAML (a value does not fit its !!tag). Correct the file.") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        # What the parser adds after these words is the user's value, which may be a secret.
        problem = str(getattr(error, "problem", None) or error).splitlines()[0].partition(" with value")[0]
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise InferError(f"{place}: not valid YAML ({problem}). Correct the file.") from None


def _check_aliases(root: Any, room: int) -> None:
    """Aliases of aliases can make a few lines stand for gigabytes."""
    waiting = [root] if root else []
    while waiting:
        node = waiting.pop()
        if (room := room - len(node.value)) < 0:
            raise ValueError("its aliases repeat too much")
        if node.id != "scalar":
            waiting += node.value if node.id == "sequence" else [part for pair in node.value for part in pair]
