"""What the model is asked. It names links and articles by number, so it cannot invent one."""

import json
import math
from typing import Any, NamedTuple

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.messages import Json, text_of, user
from infer.core.model import Request
from infer.host.meter import Meter
from infer.host.text.excerpts import clipped
from infer.host.text.json_text import list_under
from infer.host.users.accounts import language_of
from infer.kits.news.sources import MAX_BRIEF, Article, Feed, FrontPage, site_of

MOST_TOKENS = 12_000  # of source text in one request
SAMPLE = 150  # characters, enough to tell a source's language


class Topic(NamedTuple):
    title: str
    text: str
    articles: tuple[Article, ...]

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(article.site for article in self.articles))


class Search(NamedTuple):
    query: str
    groups: list[list[str]]  # a text matches if it has every word of any group

    def matches(self, text: str) -> bool:
        folded = text.casefold()
        return any(all(word.casefold() in folded for word in group) for group in self.groups)


def search_for(ctx: Context, query: str, sources: list[Feed | FrontPage]) -> Search:
    samples = "\n".join(f"{site_of(source.url)}: {' '.join(source.text[:SAMPLE].split())}" for source in sources)
    groups = _ask(ctx, "keyword_groups", "news-search-keywords", samples, query=query)
    words = ([word for word in _many(group) if isinstance(word, str) and word.strip()] for group in groups)
    return Search(query, [query.split(), *filter(None, words)])


def headlines_of(ctx: Context, source: Feed | FrontPage, search: Search | None) -> list[Article]:
    most = ctx.settings["digests.headlines"]
    if isinstance(source, Feed):
        return [each for each in source.articles if not search or search.matches(f"{each.title} {each.brief}")][:most]
    if search and not search.matches(source.text):
        return []
    subject = search.query if search else "anything"
    found = _records(_ask(ctx, "headlines", "news-headline-extract", source.text, most=most, subject=subject))
    articles = [
        Article(source.url, link, _text(record, "title"), _text(record, "description")[:MAX_BRIEF])
        for record in found
        if (link := source.links.get(_number(record.get("link"))))
    ]
    if not articles and not search:
        raise InferError("The model found no headlines on the page.")
    return articles[:most]


def topics_of(ctx: Context, articles: list[Article], wanted: str) -> list[Topic]:
    """Those with the most sources first."""
    numbered = dict(enumerate(articles, 1))
    lines = [f"{number}. ({each.site}) {each.title}: {each.brief}" for number, each in numbered.items()]
    listing = "\n".join(clipped(line, max(_room(ctx) // len(lines), 30)) for line in lines)
    found = _records(_ask(ctx, "topics", "news-topic-cluster", listing, wanted=wanted or "anything"))
    topics = []
    for record in found:
        numbers = map(_number, _many(record.get("articles")))
        if own := tuple(numbered.pop(number) for number in numbers if number in numbered):
            topics.append(Topic(_text(record, "title") or own[0].title, _text(record, "summary"), own))
    if found and not topics:
        raise InferError("The model's topics name no real articles.")
    return sorted(topics, key=lambda topic: -len(topic.sites))


def compare(ctx: Context, topic: Topic, texts: dict[Article, str]) -> Topic:
    """The topic with an account of the event, and of how its sources differ."""
    share = _room(ctx) // len(topic.articles)
    reports = [
        {"source": each.site, "headline": each.title, "text": clipped(texts.get(each, each.brief), share)}
        for each in topic.articles
    ]
    system = ctx.prompts("news-topic-deepdive", language=language_of(ctx))
    given = json.dumps({"topic": topic.title, "reports": reports}, ensure_ascii=False)
    request = Request(system, [user(given)], thinking=ctx.settings["agent.thinking"], aside=True)
    return topic._replace(text=text_of(ctx.send(request)).strip() or topic.text)


def _ask(ctx: Context, key: str, prompt: str, text: str, **fields: object) -> list[Any]:
    system = ctx.prompts(prompt, language=language_of(ctx), **fields)
    request = Request(system, [user(clipped(text, _room(ctx)))], thinking="off", aside=True)
    for _ in range(2):
        if (found := list_under(key, text_of(ctx.send(request)))) is not None:
            return found
    raise InferError("The model did not answer in JSON.")


def _room(ctx: Context) -> int:
    return int(min((ctx.use(Meter).window or math.inf) / 2, MOST_TOKENS))


def _records(items: list[Any]) -> list[Json]:
    return [item for item in items if isinstance(item, dict)]


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(record: Json, key: str) -> str:
    return " ".join(value.split()) if isinstance(value := record.get(key), str) else ""


def _number(value: Any) -> int:
    """0 for what is no number."""
    digits = str(value).removeprefix("#")[:9]
    return int(digits) if digits.isdecimal() else 0
