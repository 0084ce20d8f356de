"""TmuxAI: config.yaml, TMUXAI_ variables, mcp.json, knowledge bases and skills."""

import re
from pathlib import Path
from typing import Any

from infer.app.importing.files import carry_file, carry_skills
from infer.app.importing.move import Move, main_file, reading
from infer.app.importing.settings import carry_models, carry_section, carry_server, carry_settings, expanded, host_of
from infer.core.messages import Json
from infer.host.settings.layers import Settings
from infer.host.settings.places import absolute
from infer.models.providers import PROVIDERS

FOLDER = ".config/tmuxai"
# Sections from before `models`, with their providers.
SINGLE_MODELS = {"openai": "openai", "azure_openai": "azure", "requesty": "requesty", "openrouter": "openrouter"}
SECTIONS = (*SINGLE_MODELS, "web_search", "web_fetch", "knowledge_base_skills", "knowledge_base", "prompts", "tmux")
OWN_PROTOCOL = "it is written for TmuxAI's XML tags; see `infer prompts export`"
ALWAYS_THERE = "it works without this switch, which here would govern the model's own tool"
LEFT_BEHIND = {
    "yolo": "here it would hold for every command; use `infer pair --yolo`",
    "debug": "use --request-debug",
    "web_search.enabled": ALWAYS_THERE,
    "web_fetch.enabled": ALWAYS_THERE,
    "knowledge_base.skills.enabled": "skills are on already",
    "knowledge_base.skills.auto_scan": "skills are always found at the start",
    "prompts.chat_assistant": OWN_PROTOCOL,
    "prompts.chat_assistant_prepared": OWN_PROTOCOL,
    "prompts.watch": OWN_PROTOCOL,
}


def usual_places(settings: Settings) -> list[Path]:
    named = settings.env.get("TMUXAI_CONFIG")
    return [absolute(named, settings.home, settings.workspace) if named else settings.home / FOLDER]


def bring(move: Move, source: Path) -> None:
    path = main_file(source, "config.yaml")
    with reading(path) as data:
        config = _with_variables(move, _braced(data))
        for key, why in LEFT_BEHIND.items():
            if _take(config, key):
                move.leave(key, why)
        _bring_models(move, config)
        for engine, fields in (_take(config, "web_search.providers") or {}).items():
            carry_section(move, ("tools", "web_search", "providers", engine), fields or {})
        knowledge = absolute(expanded(move, _take(config, "knowledge_base.path") or "kb"), move.own.home, path.parent)
        bases = sorted(filter(Path.is_file, knowledge.glob("[!.]*")))
        instructions = _take(config, "prompts.base_system")
        carry_settings(move, config | {"agent.custom_instructions": instructions})
    for file in bases:
        target = move.own.path("knowledge_base.path") / file.name
        carry_file(move, f"knowledge base {file.name}", target, file.read_bytes())
    carry_skills(move, path.with_name("skills"))
    with reading(path.with_name("mcp.json")) as data:
        for name, fields in (data.get("mcpServers") or {}).items():
            carry_server(move, name, ({"type": "sse"} if fields.get("url") else {}) | fields)


def _bring_models(move: Move, config: Json) -> None:
    models = dict(sorted((config.pop("models", None) or {}).items()))
    singles = {
        name: {"provider": provider, "model": PROVIDERS[provider].default_model} | fields
        for name, provider in SINGLE_MODELS.items()
        if (fields := config.pop(name, None) or {}).get("api_key")
    }
    with_key = (name for name, fields in singles.items() if expanded(move, fields["api_key"]))
    default = config.pop("default_model", "") or next(iter(models), "") or next(with_key, "")
    carry_models(move, {name: _model(move, fields) for name, fields in (singles | models).items()}, default)


def _model(move: Move, fields: Json) -> Json:
    """There, `openrouter` stands for any Chat Completions endpoint."""
    provider, url = fields.get("provider") or "openrouter", fields.get("base_url")
    if provider != "openrouter" or not url or host_of(move, url) in ("", "openrouter.ai"):
        return fields | {"provider": provider}
    if url.rstrip("/") == PROVIDERS["anthropic"].url:  # as its manual has it, but Chat Completions are below /v1
        url = url.rstrip("/") + "/v1"
    return fields | {"provider": "openai-compatible", "base_url": url}


def _with_variables(move: Move, config: Json) -> Json:
    """A TMUXAI_ variable beats the file. It is carried as a reference, so that its value stays out of files."""
    for variable in sorted(move.own.env):
        if variable.startswith("TMUXAI_") and variable != "TMUXAI_CONFIG" and move.own.env[variable]:
            name, holder = variable.removeprefix("TMUXAI_").lower(), config
            if section := next((each for each in SECTIONS if name.startswith(each + "_")), ""):
                name = name.removeprefix(section + "_")
                for step in section.replace("_skills", " skills").split():
                    holder[step] = holder = holder.get(step) or {}
            holder[name] = f"${{{variable}}}"
    return config


def _braced(value: Any) -> Any:
    """TmuxAI expands a bare `$NAME` too."""
    if isinstance(value, dict):
        return {name: _braced(item) for name, item in value.items()}
    return re.sub(r"^\$([A-Z_][A-Z0-9_]*)$", r"${\1}", value) if isinstance(value, str) else value


def _take(config: Json, dotted: str) -> Any:
    first, _, rest = dotted.partition(".")
    return _take(config.get(first) or {}, rest) if rest else config.pop(first, None)
