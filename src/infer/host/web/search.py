"""Search engines. Their URLs are the user's own, so they are reached wherever they are, and no redirect is followed."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from html import unescape
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.http import Http, HttpError, HttpRequest
from infer.host.web.markdown import parse, words_of

PROVIDERS = "tools.web_search.providers"
MAX_ANSWER = 4 << 20
REMEDIES = {
    202: "It takes this machine for a robot: wait, or choose another tools.web_search.default_engine.",
    401: "Check the key.",
    403: "Check the key; SearXNG needs json in its search.formats.",
    422: "Check the key.",  # Brave's answer to a wrong one
    429: "Its rate limit is reached; try later.",
}

GOOGLE_CLOSED = "Google set 1 January 2027 as the end of this API; choose another tools.web_search.default_engine."


class Hit(NamedTuple):
    title: str
    url: str
    snippet: str


class SearchFailed(Exception):
    """Its text is the cause."""


class Engine(NamedTuple):
    name: str
    settings: Settings
    cancel: Cancel

    def setting(self, name: str, variable: str = "", default: str = "") -> str:
        key = f"{PROVIDERS}.{self.name}.{name}"
        if value := self.settings[key] or (variable and self.settings.variable(variable)) or default:
            return str(value)
        raise SearchFailed(f"Set {key}{variable and f' or {variable}'}.")

    def get(self, home: str, path: str, query: Mapping[str, object], headers: Mapping[str, str] = {}) -> bytes:
        base = self.setting("base_url", default=home).rstrip("/").removesuffix(path.rstrip("/"))
        seconds = self.settings["tools.web_search.timeout"]
        url = f"{base}{path}?{urlencode(query, errors='replace')}"
        request = HttpRequest(url, headers, seconds=seconds, max_body=MAX_ANSWER)
        with closing(Http(self.settings.env)) as http, http.open(request, self.cancel, seconds) as response:
            if response.status != 200:
                is_closed = self.name == "google" and response.status in (403, 404, 410)
                remedy = GOOGLE_CLOSED if is_closed else REMEDIES.get(response.status, "")
                raise SearchFailed(f"It answered HTTP {response.status}. {remedy}".strip())
            return response.read()


def search(settings: Settings, query: str, cancel: Cancel, engine: str = "", limit: int = 0) -> list[Hit]:
    """An empty list means that the engine found nothing. Any failure is a ToolError."""
    if not query.strip():
        raise ToolError("Give some words to search for.")
    name, count = engine or _chosen(settings), max(1, limit or settings["tools.web_search.max_results"])
    if name not in (allowed := _allowed(settings)):
        raise ToolError(f"The engines are: {', '.join(allowed)}. The user can add one to tools.web_search.engines.")
    try:
        return [hit for hit in ENGINES[name](Engine(name, settings, cancel), query, count) if hit.url][:count]
    except (SearchFailed, HttpError) as error:
        raise ToolError(f"The search failed ({name}). {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ToolError(f"The search failed ({name}). Its answer is not a list of results.") from None


def _chosen(settings: Settings) -> str:
    return str(settings["tools.web_search.default_engine"] or next(iter(_set_up(settings)), "duckduckgo"))


def _allowed(settings: Settings) -> list[str]:
    """The model may not take a query to an engine that the user has not asked for."""
    asked_for = [_chosen(settings), *_set_up(settings), *settings["tools.web_search.engines"]]
    return [name for name in ENGINES if name in asked_for]


def _set_up(settings: Settings) -> list[str]:
    return [name for name in ENGINES if any(settings[f"{PROVIDERS}.{name}"].values())]


def _duckduckgo(engine: Engine, query: str, _count: int) -> Iterator[Hit]:
    page = parse(engine.get("https://html.duckduckgo.com", "/html/", {"q": query}).decode(errors="replace"))
    if not page.select_one(".result__a, .no-results"):
        raise SearchFailed(f"Its page has no results. {REMEDIES[202]}")
    for result in page.select(".result:not(.result--ad)"):
        if link := result.select_one("a.result__a"):
            url = str(link["href"])
            if url.startswith("//duckduckgo.com/l/"):
                url = parse_qs(urlsplit(url).query)["uddg"][0]
            yield Hit(words_of(link), url, words_of(result.select_one(".result__snippet")))


def _brave(engine: Engine, query: str, count: int) -> Iterator[Hit]:
    headers = {"Accept": "application/json", "X-Subscription-Token": engine.setting("api_key", "BRAVE_API_KEY")}
    asked = {"q": query, "count": min(count, 20), "text_decorations": "false"}
    answer = json.loads(engine.get("https://api.search.brave.com", "/res/v1/web/search", asked, headers))
    hits = _hits((answer.get("web") or {}).get("results", []), "url", "description")
    return (Hit(unescape(title), url, unescape(snippet)) for title, url, snippet in hits)


def _searxng(engine: Engine, query: str, _count: int) -> Iterator[Hit]:
    answer = json.loads(engine.get("", "/search", {"q": query, "format": "json"}))
    if not answer["results"] and (silent := answer.get("unresponsive_engines")):
        raise SearchFailed(f"Its engines did not answer: {', '.join(': '.join(each) for each in silent)}.")
    return _hits(answer["results"], "url", "content")


def _google(engine: Engine, query: str, count: int) -> Iterator[Hit]:
    key, cx = engine.setting("api_key", "GOOGLE_SEARCH_API_KEY"), engine.setting("engine_id", "GOOGLE_SEARCH_ENGINE_ID")
    asked = {"key": key, "cx": cx, "q": query, "num": min(count, 10)}
    answer = json.loads(engine.get("https://www.googleapis.com", "/customsearch/v1", asked))
    return _hits(answer.get("items", []), "link", "snippet")


def _hits(results: list[dict[str, Any]], url: str, snippet: str) -> Iterator[Hit]:
    for result in results:
        yield Hit(*(" ".join((result.get(key) or "").split()) for key in ("title", url, snippet)))


ENGINES: dict[str, Callable[[Engine, str, int], Iterator[Hit]]] = {
    "brave": _brave,
    "searxng": _searxng,
    "google": _google,
    "duckduckgo": _duckduckgo,
}
