"""Reading a source, which is a feed or a web page, and the articles that it links to."""

import re
from io import BytesIO
from typing import Any, NamedTuple

import feedparser  # type: ignore[import-untyped]

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host.web.addresses import canonical_url, host_of
from infer.host.web.fetch import Page, fetch
from infer.host.web.markdown import parse, readable, words_of
from infer.host.web.reach import Reach

FEED = rb"(?is)(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype[^>]*>)*+<(?:rss|feed|rdf:rdf)\b"
TARGET = r"""\(((?:[^\s()]|\([^\s()]*\))*)(?: "[^\n]{0,500}?")?\)"""
MAX_BRIEF = 300


class Article(NamedTuple):
    source: str  # the URL that the user listed
    url: str
    title: str
    brief: str

    @property
    def site(self) -> str:
        return site_of(self.source)


class Feed(NamedTuple):
    url: str
    articles: list[Article]

    @property
    def text(self) -> str:
        return "\n".join(article.title for article in self.articles)


class FrontPage(NamedTuple):
    url: str
    text: str  # Markdown, where each link leads to its number
    links: dict[int, str]


def site_of(url: str) -> str:
    return re.split("[/?#]", url.split("://", 1)[-1])[0].rpartition("@")[2].removeprefix("www.")


def read_source(ctx: Context, url: str) -> Feed | FrontPage:
    page = _fetch(ctx, url, source=url)
    return _feed(url, page) if re.match(FEED, page.body[:4096]) else _front_page(url, page)


def read_article(ctx: Context, article: Article) -> str:
    return re.sub(rf"\]{TARGET}", "]", _text(_fetch(ctx, article.url, article.source)))


def _fetch(ctx: Context, url: str, source: str) -> Page:
    """The user listed the source, so its host may be private. No other host gains by that."""
    reach, host = Reach.of(ctx.settings), host_of(canonical_url(source))
    reach = reach._replace(allowed=reach.allowed and [*reach.allowed, host], private=[*reach.private, host])
    return fetch(ctx.settings, url, ctx.cancel, reach)


def _text(page: Page) -> str:
    return re.sub(rf"!\[[^\]]{{0,500}}\]{TARGET}", "", readable(page))


def _front_page(url: str, page: Page) -> FrontPage:
    numbers: dict[str, int] = {}

    def numbered(link: re.Match[str]) -> str:
        return f"](#{numbers.setdefault(link[1], len(numbers) + 1)})" if _is_web(link[1]) else "]"

    text = re.sub(rf"\]{TARGET}", numbered, _text(page))
    if not numbers:
        raise InferError("The page has no links; it may need JavaScript. List the site's feed instead.")
    return FrontPage(url, text, {number: link for link, number in numbers.items()})


def _feed(url: str, page: Page) -> Feed:
    kind = "application/xml" + (f"; charset={page.charset}" if page.charset else "")
    headers = {"content-location": page.url, "content-type": kind}
    entries = feedparser.parse(BytesIO(page.body), response_headers=headers).entries
    articles = [
        Article(url, entry.link, _words(entry, "title") or brief, brief)
        for entry in entries
        if _is_web(entry.get("link", ""))
        for brief in [_words(entry, "summary")[:MAX_BRIEF]]
    ]
    if not articles:
        raise InferError("The feed has no entries with links.")
    return Feed(url, articles)


def _words(entry: Any, field: str) -> str:
    text = entry.get(field, "")
    is_html = "html" in entry.get(f"{field}_detail", {}).get("type", "html")
    return words_of(parse(text)) if is_html else " ".join(text.split())


def _is_web(link: str) -> bool:
    return link.lower().startswith(("http://", "https://"))
