"""Help, tools, settings and modes."""

import json

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.core.slash import Leave
from infer.host.settings import keys
from infer.host.settings.layers import unknown_key
from infer.host.terminal.tables import plain, table

HELP_FOOT = """\
/help NAME shows a command's arguments and synonyms.
/think or /nothink before a prompt switches thinking for that prompt."""


def show_help(chat: Chat, text: str) -> str:
    if text:
        command = chat.find(text.lstrip("/"))
        return f"/{command.names[0]} {command.usage}".rstrip() + f"\n{command.help}{_synonyms(command.names)}"
    helps = {each.names[0]: each.help for each in chat.commands.values()}
    return "\n".join([*(f"/{name:13}  {helps[name]}" for name in sorted(helps)), "", HELP_FOOT])


def leave(chat: Chat, text: str) -> None:
    raise Leave


def tools(chat: Chat, text: str) -> str:
    toolbox = chat.ctx.tools
    offered = {tool.name for tool in toolbox.offered(chat.ctx.log.kits)}
    rows = [
        {"tool": name, "kit": kit.name, "state": "loaded" if name in offered else "on demand"}
        for kit in toolbox.kits.values()
        for name in kit.tools
    ]
    return table(rows) if rows else "The model has no tools."


def config(chat: Chat, text: str) -> str:
    settings, words = chat.agent.settings, text.split(maxsplit=2)
    if words[:1] == ["set"]:
        if len(words) < 3:
            raise UsageError("Usage: /config set KEY VALUE")
        chat.change_setting(words[1], words[2])
    name = words[1] if words[1:] and words[0] in ("set", "get") else text
    if not name:
        lines = [
            f"{'.'.join(key)} = {plain(settings.value(key, masked=True))}" for key in dict.fromkeys(settings.given())
        ]
        return "\n".join(sorted(lines)) or "Every setting has its default."
    if not (key := keys.parse(name)):
        raise unknown_key(name)
    return f"{'.'.join(key)} = {json.dumps(settings.value(key, masked=True), indent=2, ensure_ascii=False)}"


def mode(chat: Chat, text: str) -> str:
    if text:
        chat.change_setting("agent.mode", text)
    return f"Mode: {chat.ctx.mode}"


def hitl(chat: Chat, text: str) -> str:
    if text not in ("", "on", "off"):
        raise UsageError("Usage: /hitl [on|off]")
    shown = mode(chat, text and ("standard" if text == "on" else "auto"))
    return f"Asking before changes is {'off' if chat.ctx.mode in ('auto', 'yolo') else 'on'}. {shown}"


def _synonyms(names: tuple[str, ...]) -> str:
    return f" (also {', '.join(f'/{name}' for name in names[1:])})" if names[1:] else ""
