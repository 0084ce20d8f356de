"""The entries that the model gets without asking."""

from collections.abc import Iterator

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.log import Log
from infer.core.messages import Json, Message, nudge
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.kits.userinfo.store import entries_of, listed


def opening_text(ctx: Context) -> str:
    always = {key: entry for key, entry in ctx.use(_at_start).items() if entry.get("in_prompt")}
    return ctx.prompts("userinfo", entries=listed(always)) if always else ""


class TellUserinfo(Rule):
    """Appends the entries that are `only_for` something once that is in use, and again if compaction removed them."""

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        waiting: dict[str, dict[str, Json]] = {}
        for key, entry in ctx.use(_at_start).items():
            if entry.get("only_for") and not entry.get("in_prompt"):
                waiting.setdefault(str(entry["only_for"]).lstrip("/").casefold(), {})[key] = entry
        if waiting and not request.aside:
            told = {str(message.get("userinfo")) for message in ctx.log.context}
            for name in sorted(waiting.keys() & {name.casefold() for name in _in_use(ctx.log)} - told):
                text = ctx.prompts("userinfo-for", name=name, entries=listed(waiting[name]))
                ctx.record(nudge(text) | {"userinfo": name})
        return proceed(request)


def _at_start(ctx: Context) -> dict[str, Json]:
    """A damaged file does not keep a conversation from starting."""
    try:
        return entries_of(ctx.settings, ctx.user)
    except InferError as error:
        ctx.notify(str(error))
        return {}


def _in_use(log: Log) -> Iterator[str]:
    yield from log.kits
    for entry in log.live:
        for key in ("skills", "mcp", "commands"):
            if isinstance(names := entry.get(key), list):
                yield from map(str, names)
        for servers in entry.get("skill_servers", {}).values():
            yield from servers
        if entry["role"] == "tool":
            yield str(entry.get("name")).partition("__")[0]
