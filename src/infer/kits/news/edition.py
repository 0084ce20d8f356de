"""One digest, step by step: sources, headlines, topics, comparisons. What fails is noted, and the rest goes on."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from typing import TypeVar

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import Question
from infer.host.parallel import for_each
from infer.kits.news.categories import Category, category_called, read_categories
from infer.kits.news.layout import laid_out, without_logins
from infer.kits.news.reading import Search, Topic, compare, headlines_of, search_for, topics_of
from infer.kits.news.sources import Article, Feed, FrontPage, read_article, read_source

T = TypeVar("T")
U = TypeVar("U")

ALL = "All of them"
READ_PER_TOPIC = 4
COMPARED_PER_SEARCH = 8


class Edition:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._gaps: list[str] = []

    def write(self, query: str, may_ask: bool) -> str:
        categories = read_categories(self._ctx.settings)
        browsed = category_called(query, categories) if query else None
        categories = [browsed] if browsed else categories
        urls = list(dict.fromkeys(url for category in categories for url in category.urls))
        sources = self._sources(urls)
        search = self._search(query, sources) if query and not browsed else None
        headlines = self._headlines(sources, search)
        sections = self._sections([Category(query, "", query, urls, [])] if search else categories, headlines)
        topics = [topic for _, own in sections for topic in own]
        if browsed and may_ask and (picked := self._pick(browsed, topics)):
            sections, topics = [(browsed.heading, picked)], picked
        elif search:
            topics = topics[:COMPARED_PER_SEARCH]
        else:
            topics = [topic for topic in topics if len(topic.sites) > 1]
        compared = self._compare(topics)
        sections = [(heading, [compared.get(topic, topic) for topic in own]) for heading, own in sections]
        return laid_out(sections, self._gaps, read=len(headlines), listed=len(urls))

    def _each(self, label: str, items: Iterable[T], work: Callable[[T], U], name: Callable[[T], str]) -> dict[T, U]:
        """The results of the items that succeeded."""
        distinct, results = list(dict.fromkeys(items)), {}
        for item, result in zip(distinct, for_each(self._ctx, label, distinct, work), strict=True):
            if isinstance(result, InferError):
                self._gaps.append(f"{name(item)}: {result}")
            else:
                results[item] = result
        return results

    def _sources(self, urls: list[str]) -> dict[str, Feed | FrontPage]:
        return self._some(self._each("Fetching sources", urls, partial(read_source, self._ctx), str))

    def _search(self, query: str, sources: dict[str, Feed | FrontPage]) -> Search:
        try:
            return search_for(self._ctx, query, list(sources.values()))
        except InferError as error:
            self._gaps.append(f"Keywords in other languages: {error}")
            return Search(query, [query.split()])

    def _headlines(self, sources: dict[str, Feed | FrontPage], search: Search | None) -> dict[str, list[Article]]:
        found = self._each("Finding headlines", sources, lambda url: headlines_of(self._ctx, sources[url], search), str)
        return self._some(found)

    def _some(self, by_source: dict[str, T]) -> dict[str, T]:
        if not by_source:
            raise InferError(without_logins(f"No news source could be read. {self._gaps[-1]}"))
        return by_source

    def _sections(
        self, categories: list[Category], headlines: dict[str, list[Article]]
    ) -> list[tuple[str, list[Topic]]]:
        """A category that the model fails on shows its headlines as they are."""
        articles = [_in_turn(headlines.get(url, []) for url in category.urls) for category in categories]
        grouped = self._each(
            "Grouping topics",
            (at for at, own in enumerate(articles) if own),
            lambda at: topics_of(self._ctx, articles[at], categories[at].filter),
            lambda at: f"The topics of {categories[at].name}",
        )
        return [
            (category.heading, grouped.get(at, [Topic(each.title, each.brief, (each,)) for each in articles[at]]))
            for at, category in enumerate(categories)
        ]

    def _pick(self, category: Category, topics: list[Topic]) -> list[Topic]:
        """None of them means all."""
        if len(topics) < 2:
            return []
        options = (*((topic.title, ", ".join(topic.sites)) for topic in topics), (ALL, ""))
        answer = self._ctx.ask(Question(f"{category.heading}: which topics?", options, multiple=True)) or ALL
        if ALL in answer or answer.casefold() == "all":
            return []
        picked = [topic for topic in topics if f", {topic.title}, " in f", {answer}, "]
        picked = picked or [topic for topic in topics if Search(answer, [answer.split()]).matches(topic.title)]
        if not picked:
            self._ctx.notify("No topic has those words, so here are all of them.")
        return picked

    def _compare(self, topics: list[Topic]) -> dict[Topic, Topic]:
        ctx = self._ctx
        articles = (article for topic in topics for article in _one_a_site(topic)[:READ_PER_TOPIC])
        texts = self._each(
            "Reading articles", articles, partial(read_article, ctx), lambda each: f"The text of “{each.title}”"
        )
        return self._each(
            "Comparing reports",
            topics,
            lambda topic: compare(ctx, topic, texts),
            lambda topic: f"The analysis of “{topic.title}”",
        )


def _in_turn(sources: Iterable[list[Article]]) -> list[Article]:
    """Every source's first article, then every second one, and each link once."""
    return list({each.url: each for rank in zip_longest(*sources) for each in rank if each}.values())


def _one_a_site(topic: Topic) -> list[Article]:
    return [next(each for each in topic.articles if each.site == site) for site in topic.sites]
