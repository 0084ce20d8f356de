"""Subagents that people define in Markdown files."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.core.kits import Kit
from infer.core.messages import Json
from infer.core.subagent import Names
from infer.core.tools import Tool
from infer.host.files import cached, stamp

OTHER_TOOL_NAMES = {"MultiEdit": "edit", "TodoWrite": "todo", "LS": "tree", "Task": "agent", "run_subagent": "agent"}
MODEL_TIERS = ("inherit", "sonnet", "opus", "haiku")  # in other programs' files; here they name no model


class Definition(NamedTuple):
    id: str
    name: str
    description: str
    model: str
    system: str
    tools: Names
    agents: Names
    is_users_own: bool  # or else its file lies where the model can write


def definitions(ctx: Context) -> dict[str, Definition]:
    """By id, for `ctx.use`. A later folder's definition replaces an earlier one's."""
    settings, found = ctx.settings, {}
    for folder, is_users_own in _folders(settings):
        for fields in _read_folder(settings.home, folder):
            if isinstance(fields, str):
                ctx.notify(f"Skipped a subagent. {fields}")
                continue
            if fields["model"] in MODEL_TIERS and fields["model"] not in settings["models"]:
                fields["model"] = ""
            fields.update(tools=Names(*fields["tools"]), agents=Names(*fields["agents"]), is_users_own=is_users_own)
            found[fields["id"]] = Definition(**fields)
    return found


def naming_defined_agents(ctx: Context, kit: Kit) -> Kit:
    """The kit's summary gives their ids, and its `agent` tool what each is for."""
    if not (defined := ctx.use(definitions)):
        return kit
    purposes = "".join(f"\n{each.id}: {each.description[:300]}" for each in defined.values())

    def described(tool: Tool) -> Tool:
        return tool._replace(description=f"{tool.description} Defined agents:{purposes}")

    return kit._replace(
        summary=f"{kit.summary} ({', '.join(defined)})",
        open=lambda: (described(tool) if tool.name == "agent" else tool for tool in kit.open()),
    )


def _folders(settings: Settings) -> list[tuple[Path, bool]]:
    folders = {base / ".infer/agents": True for base in (settings.home, settings.trusted_project) if base}
    if settings["subagent.path"]:
        named = settings.path("subagent.path")
        folders.setdefault(named, not named.resolve().is_relative_to(settings.workspace.resolve()))
    return list(folders.items())


def _read_folder(home: Path, folder: Path) -> list[Json | str]:
    if not (paths := sorted(folder.rglob("*.md"))):
        return []
    return cached(home, "subagents", paths, lambda: [_read(path) for path in paths], stamp(Path(__file__)))


def _read(path: Path) -> Json | str:
    """A definition's fields, or what is wrong with the file."""
    from infer.host.files.frontmatter import read_frontmatter

    try:
        fields, body = read_frontmatter(path)
        id_, name, description, model = (
            " ".join(str(fields.get(key) or "").split()) for key in ("id", "name", "description", "model")
        )
        if not (id_ or name) or not body:
            return f"{path} needs front matter with a `name` or an `id`, and its system prompt below that."
        capabilities = fields.get("capabilities") or {}
        tools = _choice(capabilities.get("tool") or {}, fields.get("tools"), fields.get("disallowedTools"))
        agents = _choice(capabilities.get("subagent") or {})
    except InferError as error:
        return str(error)
    except (AttributeError, TypeError):
        return f"{path}: `tools` must list names, and `capabilities` look like {{tool: {{allow: [read], deny: []}}}}."
    names = {"id": id_ or name, "name": name or id_, "description": description, "model": model}
    return names | {"system": body, "tools": tools, "agents": agents}


def _choice(capability: Json, allow: Any = None, deny: Any = None) -> list[list[str]]:
    """An empty `allow` capability allows all, but `tools: []` allows none."""
    allowed = _globs(capability.get("allow") or ("*" if allow is None else allow))
    return [allowed, _globs(capability.get("deny") or []) + _globs(deny or [])]


def _globs(names: Any) -> list[str]:
    words = re.findall(r"(?:[^\s,(]|\(.*?\))+", names if isinstance(names, str) else ",".join(names))
    return [OTHER_TOOL_NAMES.get(word, word.removeprefix("mcp__")) for word in words]
