"""Calls that a user writes by hand, in our words or in inference-gateway's."""

from collections.abc import Iterator

from infer.core.errors import ToolError
from infer.core.kits import Toolbox
from infer.core.messages import Json
from infer.host.settings.keys import below


def in_our_words(tools: Toolbox, name: str, arguments: Json) -> tuple[str, Json]:
    """A name that fits no tool comes back as it is."""
    if name == "Memory":
        return _memory_call(arguments)
    if name == "TodoWrite" and isinstance(todos := arguments.get("todos"), list):
        arguments = arguments | {"todos": [_without_id(todo) for todo in todos]}
    return next((spelling for spelling in _spellings(name) if tools.may_have(spelling)), name), arguments


def _spellings(name: str) -> Iterator[str]:
    yield name
    yield below(("tools",), name)[-1]
    if name.startswith("MCP_"):  # any of the underscores may be the one that ends the server's name
        words = name.split("_")[1:]
        yield from (f"{'_'.join(words[:at])}__{'_'.join(words[at:])}" for at in range(1, len(words)))


def _without_id(todo: object) -> object:
    return {key: value for key, value in todo.items() if key != "id"} if isinstance(todo, dict) else todo


def _memory_call(arguments: Json) -> tuple[str, Json]:
    entity = {"entity_id": arguments.get("name", "")}
    match arguments.get("operation"):
        case "read":
            return ("memory_recall", entity) if arguments.get("name") else ("memory_search", {})
        case "write":
            facts = [arguments[key] for key in ("description", "content") if arguments.get(key)]
            return "memory_store", entity | {"type": arguments.get("type", ""), "facts": facts}
        case "delete":
            return "memory_forget", entity
    raise ToolError("operation must be one of: read, write, delete.")
