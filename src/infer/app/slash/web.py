"""Searching and fetching by hand. The model sees the result with the next prompt."""

import re

from infer.app.chat import Chat
from infer.core.context import Context
from infer.core.errors import ToolError, UsageError
from infer.core.messages import user
from infer.core.tools import Result
from infer.host import extras


def websearch(chat: Chat, text: str) -> str:
    asked = re.fullmatch(r"(?s)(?:-f\s*(\d{1,3})\s+)?(?!-f\b|-f\d)(\S.*)", text.strip())
    if not asked:
        raise UsageError("Use /websearch [-f N] QUERY. With -f, the first N results are fetched too.")
    ctx = _ready(chat, "web_search")
    from infer.host.web.search import search
    from infer.kits.web.reading import listed

    hits = search(ctx.settings, asked[2], ctx.cancel)
    pages = [_page_or_failure(chat, hit.url) for hit in hits[: int(asked[1] or 0)]]
    return _add(chat, f"/websearch {text}", [Result(listed(ctx, hits)), *pages])


def webfetch(chat: Chat, text: str) -> str:
    if len(text.split()) != 1:
        raise UsageError("Use /webfetch URL.")
    return _add(chat, f"/webfetch {text}", [_page(chat, text, "tools.web_fetch.max_chars")])


def _ready(chat: Chat, tool: str) -> Context:
    if chat.ctx.settings[f"tools.{tool}.enabled"] is False:
        raise ToolError(f"{tool} is switched off. Set tools.{tool}.enabled to true.")
    extras.require("web", "The web")
    return chat.ctx


def _page(chat: Chat, url: str, limit_key: str) -> Result:
    ctx = _ready(chat, "web_fetch")
    from infer.kits.web.reading import read

    return read(ctx, url, 0, ctx.settings[limit_key])


def _page_or_failure(chat: Chat, url: str) -> Result:
    try:
        return _page(chat, url, "tools.web_search.fetch_max_chars")
    except ToolError as error:
        return Result(f"[{error}]")


def _add(chat: Chat, command: str, results: list[Result]) -> str:
    text = "\n\n".join(result.text for result in results)
    images = [image for result in results for image in result.images]
    with chat.agent.holding_log():
        chat.ctx.record(user(f"{command}\n{text}", images=images, hidden=True, outside=command.split()[0]))
    return text
