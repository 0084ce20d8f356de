"""Reading files of shortcuts. A faulty shortcut costs a notice, and the others still work."""

import re
from pathlib import Path
from typing import Any

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.files import cached, stamp
from infer.host.files.documents import read_mapping
from infer.host.settings.schema.setting import Setting
from infer.host.settings.values import convert

STOCK = Path(__file__).with_name("stock.yaml")
KINDS = {
    **dict.fromkeys(("name", "description", "command", "working_dir", "tool", "prompt"), str),
    **dict.fromkeys(("pass_session_id", "context"), bool),
    **dict.fromkeys(("tool_args", "snippet"), dict),
    "args": list,
    "timeout": int,
}
ACTIONS = ("command", "tool", "prompt")
INHERITED = ("working_dir", "pass_session_id", "context", "timeout")


def read_shortcuts(ctx: Context) -> list[Json]:
    """Of two with one name, the later file's counts."""
    settings = ctx.settings
    folders = [root / ".infer/shortcuts" for root in dict.fromkeys((settings.home, settings.trusted_project)) if root]
    files = [STOCK, *(path for folder in folders for path in sorted(folder.glob("[!.]*")) if _is_yaml(path))]
    shortcuts, problems = cached(settings.home, "shortcuts", files, lambda: _parse(files), stamp(Path(__file__)))
    for problem in problems:
        ctx.notify(problem)
    return list(shortcuts.values())


def _is_yaml(path: Path) -> bool:
    return path.suffix in (".yaml", ".yml") and path.is_file()


def _parse(files: list[Path]) -> tuple[dict[str, Json], list[str]]:
    shortcuts, problems = {}, []
    for path in files:
        try:
            entries = _entries(path)
        except InferError as error:
            problems.append(str(error))
            continue
        for number, entry in enumerate(entries, 1):
            try:
                shortcut = _shortcut(entry)
                shortcuts[shortcut["name"]] = shortcut
            except ValueError as error:
                problems.append(f"{path}: shortcut {number} is left out, because {error}.")
    return shortcuts, problems


def _entries(path: Path) -> list[Any]:
    document = read_mapping(path)
    entries = document.get("shortcuts") or []
    if not isinstance(entries, list) or (document and "shortcuts" not in document):
        raise InferError(f"{path} must hold a list under `shortcuts:`. Correct the file.")
    return entries


def _shortcut(entry: Any) -> Json:
    shortcut = _fields(entry)
    listed = entry.get("subcommands") or []
    if not isinstance(listed, list):
        raise ValueError("`subcommands` must be a list")
    subcommands = [_inheriting(_fields(each), shortcut) for each in listed]
    for each in subcommands or [shortcut]:
        if not any(action in each for action in ACTIONS):
            raise ValueError(f"{each['name']} has no `command`, `tool` or `prompt`")
    return shortcut | {"subcommands": subcommands}


def _fields(entry: Any) -> Json:
    if not isinstance(entry, dict):
        raise ValueError("it must have keys, such as `name` and `command`")
    fields = {key: _converted(key, entry[key]) for key in KINDS if entry.get(key) not in (None, "")}
    fields["name"] = fields.get("name", "").removeprefix("/")
    if not re.fullmatch(r"[\w:-]+", fields["name"]):
        raise ValueError("it needs a `name` of letters, digits and dashes")
    snippet = fields.get("snippet")
    if snippet and not (isinstance(snippet.get("prompt"), str) and isinstance(snippet.get("template", ""), str)):
        raise ValueError("its snippet needs a `prompt` and a `template` that are text, in quotes")
    return {"description": "", "args": []} | fields


def _converted(key: str, value: Any) -> Any:
    try:
        return convert(Setting(key, KINDS[key], None, ""), value)
    except ValueError as error:
        raise ValueError(f"`{key}` {error}") from None


def _inheriting(subcommand: Json, parent: Json) -> Json:
    """One that says nothing else adds its arguments, or else its name, to the parent's command."""
    if any(action in subcommand for action in ACTIONS):
        return {key: parent[key] for key in INHERITED if key in parent} | subcommand
    return parent | subcommand | {"args": parent["args"] + (subcommand["args"] or [subcommand["name"]])}
