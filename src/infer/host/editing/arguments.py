"""Models learn file tools from other agents, and keep to the spellings that those have."""

from typing import Any

from infer.core.messages import Json
from infer.core.schema import fit

SPELLINGS = {
    "path": ("file_path", "filePath", "filename", "file"),
    "content": ("contents", "file_text", "text"),
    "old_string": ("oldString", "old_str", "old_text", "oldText"),
    "new_string": ("newString", "new_str", "new_text", "newText"),
    "replace_all": ("replaceAll",),
}
NAMES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}


def fit_file_arguments(arguments: Json, schema: Json) -> Json:
    arguments = _respelt(arguments)
    if isinstance(arguments, dict) and "edits" in schema["properties"]:
        arguments = _with_list_of_edits(arguments)
    fitted: Json = fit(arguments, schema)
    return fitted


def _respelt(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    given = {key: item for key, item in value.items() if item is not None}
    return {key if NAMES.get(key) in given else NAMES.get(key, key): item for key, item in given.items()}


def _with_list_of_edits(arguments: Json) -> Json:
    single = {key: arguments.pop(key) for key in ("old_string", "new_string", "replace_all") if key in arguments}
    edits = arguments.get("edits") or []
    listed = [edits] if isinstance(edits, dict) else fit(edits, {"type": "array"}, "edits")
    if single.get("old_string") or single.get("new_string"):
        listed = listed if single in listed else [single, *listed]
    elif single.get("replace_all"):
        listed = [{"replace_all": single["replace_all"]} | edit if isinstance(edit, dict) else edit for edit in listed]
    return arguments | {"edits": list(map(_respelt, listed)) or None}
