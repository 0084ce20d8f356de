"""A server's prompts as slash commands named /SERVER:PROMPT."""

from collections.abc import Iterator
from functools import partial

from infer.core.errors import UsageError
from infer.core.messages import Json, Message, user
from infer.core.slash import SlashCommand
from infer.host.text.wording import typed_words
from infer.kits.mcp.content import result_of
from infer.kits.mcp.listing import safe_name
from infer.kits.mcp.server import Server


def commands_of(server: Server) -> Iterator[SlashCommand]:
    for prompt in (server.saved.read() or {}).get("prompts", []):
        name = f"{safe_name(server.name)}:{safe_name(prompt['name'])}"
        wanted = prompt.get("arguments", [])
        usage = " ".join(each["name"] if each.get("required") else f"[{each['name']}]" for each in wanted)
        run = partial(_fetch, server, prompt, f"Usage: /{name} {usage}")
        yield SlashCommand((name,), usage, prompt.get("description", "").partition("\n")[0], run)


def _fetch(server: Server, prompt: Json, usage: str, chat: object, text: str) -> Message:
    wanted = prompt.get("arguments", [])
    arguments = _arguments([each["name"] for each in wanted], text)
    if any(each.get("required") and each["name"] not in arguments for each in wanted) or (text and not wanted):
        raise UsageError(usage)
    server.failure = ""
    answer = server.ask(lambda client: client.get_prompt(prompt["name"], arguments), server.ctx.cancel)
    result = result_of(server.ctx, (each.content.model_dump(mode="json", by_alias=True) for each in answer.messages))
    return user(result.text, images=result.images, outside=f"the MCP server {server.name}")


def _arguments(names: list[str], text: str) -> dict[str, str]:
    """By `name=value` or in order. The last one takes the rest."""
    pairs = [word.partition("=") for word in typed_words(text)]
    named = {name: value for name, sign, value in pairs if sign and name in names}
    rest = ["".join(pair) for pair in pairs if not (pair[1] and pair[0] in names)]
    left = [name for name in names if name not in named]
    values = [*rest[: len(left) - 1], " ".join(rest[len(left) - 1 :])]
    return named | {name: value for name, value in zip(left, values, strict=False) if value}
