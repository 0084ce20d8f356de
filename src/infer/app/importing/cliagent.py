"""cliagent: the models, MCP servers, subagents, skills and sessions of a `.cliagent/` folder."""

import json
import os
import re
from pathlib import Path

from infer.app.importing.conversations import carry_conversation, checked, seconds, take_lines
from infer.app.importing.files import carry_file, carry_skills
from infer.app.importing.move import Move, main_file, reading
from infer.app.importing.settings import carry_models, carry_server, carry_settings
from infer.core.messages import Call, Json, Message, note
from infer.host.settings.layers import Settings
from infer.host.settings.places import absolute

FOLDER = ".cliagent"
MODEL_KEYS = {"apiKey": "api_key", "baseUrl": "base_url", "maxTokens": "max_tokens", "temperature": "temperature"}
# cliagent's GLM keys belong to the mainland service, and infer's default is the international one.
GLM_URLS = {
    "glm": "https://open.bigmodel.cn/api/paas/v4",
    "glm-codeplan": "https://open.bigmodel.cn/api/coding/paas/v4",
}
ROLES = {"system": "system", "user": "user", "assist": "assistant", "toolcall": "assistant", "toolresult": "tool"}


def usual_places(settings: Settings) -> list[Path]:
    nearest = [folder / FOLDER for folder in (settings.workspace, settings.project.folder, settings.home)]
    return [place for place in nearest if (place / "config.json").exists()][:1] or nearest[:1]


def bring(move: Move, source: Path) -> None:
    path = main_file(source / FOLDER if (source / FOLDER).is_dir() else source, "config.json")
    project = path.parent.parent if path.parent.name == FOLDER else path.parent
    with reading(path) as config:
        models = config.pop("models", None) or []
        names = {f"{model['provider']}/{model['model']}": model["name"] for model in models}
        default = config.pop("defaultModel", "")
        carry_models(move, {model["name"]: _model(move, model) for model in models}, names.get(default, default))
        carry_settings(move, {"agent.custom_instructions": config.pop("systemPrompt", None)})
        for name, fields in ((config.pop("mcp", None) or {}).get("servers") or {}).items():
            carry_server(move, name, _server(fields, project))
        subagents = (config.pop("subagent", None) or {}).get("path") or path.with_name("subagent")
        _bring_subagents(move, absolute(str(subagents), move.own.home, project), names)
        for folder in (config.pop("skill", None) or {}).get("directories") or [path.with_name("skill")]:
            carry_skills(move, absolute(str(folder), move.own.home, project))
        for key in config:
            move.leave(key)
    with reading(path.with_name("sessions.json")) as sessions:
        for session in sessions:
            _bring_session(move, session, path.with_name("sessions"), project)


def _model(move: Move, given: Json) -> Json:
    """There, `openai` speaks Chat Completions. Only OpenAI itself can be counted on for Responses."""
    for key in sorted(given.keys() - {"name", "provider", "model", *MODEL_KEYS}):
        move.leave(f"models.{given['name']}.{key}")
    provider = "openai-compatible" if given["provider"] == "openai" and given.get("baseUrl") else given["provider"]
    fields = {"provider": provider, "model": given["model"], "base_url": GLM_URLS.get(provider)}
    return fields | {ours: given[theirs] for theirs, ours in MODEL_KEYS.items() if given.get(theirs) not in (None, "")}


def _server(given: Json, project: Path) -> Json:
    """It will start in any folder, where a relative path would name somebody else's file."""

    def anchored(word: str) -> str:
        is_path = "/" in word or "." in word
        return os.path.normpath(project / word) if is_path and os.path.exists(project / word) else word

    fields = {"type" if key == "transport" else key: value for key, value in given.items()}
    if "command" in fields:
        fields |= {"command": anchored(fields["command"]), "args": list(map(anchored, fields.get("args") or []))}
    return fields


def _bring_subagents(move: Move, folder: Path, names: dict[str, str]) -> None:
    """Their `provider/model` becomes the name of the entry that has its key and URL."""
    for file in filter(Path.is_file, sorted(folder.rglob("*.md"))):
        content, name = file.read_bytes(), file.relative_to(folder)
        line = re.search(rb"(?m)^model:[ \t]*(\S+)", content)
        if line and (model := names.get(line[1].decode(errors="replace").strip("\"'"))):
            content = content[: line.start(1)] + json.dumps(model).encode() + content[line.end(1) :]
        carry_file(move, f"subagent {name}", move.folder / "agents" / name, content)


def _bring_session(move: Move, session: Json, folder: Path, project: Path) -> None:
    """Only the session has times, so all its messages get that of its start."""
    messages: list[Message] = []
    started = seconds(session["createdAt"])

    def take(line: Json) -> None:
        message = checked(_message(line) | {"time": started})
        if "tool_calls" in message and messages and "tool_calls" in messages[-1]:  # calls made together
            messages[-1]["tool_calls"] += message["tool_calls"]
        else:
            messages.append(message)

    if (path := folder / session["id"] / "data/messages.jsonl").is_file():
        take_lines(move, path, take)
    if messages:
        is_named = not re.fullmatch(r"default|session-\d+|", session.get("name") or "")
        titles = [note("title", session["name"])] if is_named else []
        carry_conversation(move, session["id"], messages + titles, project, seconds(session["updatedAt"]))


def _message(line: Json) -> Message:
    content = line["content"] if isinstance(line["content"], dict) else {"text": line["content"]}
    message = {"role": ROLES[line["type"]], "content": content.get("text"), "reasoning": line.get("reasoningContent")}
    if "data" in content:
        message["images"] = [f"data:{content['mediaType']};base64,{content['data']}"]
    if line["type"] == "toolcall":
        call = Call(line["toolCallId"], line["toolName"], json.dumps(line["arguments"]))
        return message | {"tool_calls": [call.as_json()]}
    return message | {"tool_call_id": line.get("toolCallId")}
