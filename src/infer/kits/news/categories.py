"""The user's categories and their sources."""

import re
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.files import read_text
from infer.host.files.documents import parse_data
from infer.host.settings import values
from infer.host.settings.schema.setting import Setting

FIELDS = (
    Setting("name", str, "", ""),
    Setting("header", str, "", ""),
    Setting("filter", str, "", ""),
    Setting("urls", list, [], ""),
    Setting("aliases", list, [], ""),
)
EXAMPLE = "- {name: world, urls: [https://example.com/feed.xml]}"
# ai-webfetch knows these by itself, so its files do not list them.
USUAL_ALIASES = {
    "europe": ["eu", "европа"],
    "war": ["война"],
    "economics": ["экономика"],
    "world": ["мир"],
    "czech": ["cz", "чехия"],
}


class Category(NamedTuple):
    name: str
    header: str
    filter: str  # in the user's words, which stories belong
    urls: list[str]
    aliases: list[str]

    @property
    def heading(self) -> str:
        return self.header or self.name


def read_categories(settings: Settings) -> list[Category]:
    usual = [settings.home / ".infer" / name for name in ("news.yaml", "news.json")]
    places = [settings.path("digests.news_config")] if settings["digests.news_config"] else usual
    if not (path := next((place for place in places if place.exists()), None)):
        raise InferError(f"There is no file {places[0]}. List your news sources in it, such as:\n{EXAMPLE}")
    data = parse_data(path, read_text(path))
    try:
        records = values.convert(Setting("categories", list, [], "", fields=FIELDS), data)
    except ValueError as error:
        raise InferError(f"{path} {error}. A category looks like:\n{EXAMPLE}") from None
    if not records or not all(record["name"] and record["urls"] for record in records):
        raise InferError(f"{path} must list categories that each have a name and urls, such as:\n{EXAMPLE}")
    return [Category(*(record[field] for field in Category._fields)) for record in records]


def category_called(query: str, categories: list[Category]) -> Category | None:
    """By its name or an alias, or else by how its name or header begins."""
    word = query.casefold()
    for category in categories:
        names = (category.name, *category.aliases, *USUAL_ALIASES.get(category.name.casefold(), ()))
        if word in map(str.casefold, names):
            return category
    for category in categories:
        if any(re.sub(r"^\W+", "", name).casefold().startswith(word) for name in (category.name, category.header)):
            return category
    return None
