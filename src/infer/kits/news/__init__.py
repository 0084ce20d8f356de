"""The news from the user's own sources. The models that read them are asked with no tools."""

from typing import Annotated

from infer.core.context import Context
from infer.core.tools import Effect, tool
from infer.host import extras


def digest(ctx: Context, query: str = "", *, may_ask: bool = True) -> str:
    """Markdown made of strangers' text: all the news, one category's, or what a search for `query` finds."""
    for extra in ("news", "web"):
        extras.require(extra, "The news")
    from infer.kits.news.edition import Edition

    return Edition(ctx).write(" ".join(query.split()), may_ask)


@tool(Effect.OUTSIDE)
def news_digest(ctx: Context, query: Annotated[str, "a category or a subject; empty for all the news"] = "") -> str:
    """The latest news from the user's own sources, with links."""
    return ctx.prompts("news-digest", digest=digest(ctx, query, may_ask=False))
