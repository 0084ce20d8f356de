"""Searching and reading the web. Keys are inference-gateway's, and aliases TmuxAI's."""

from typing import Any

from infer.host.settings.schema.setting import Setting


def _row(key: str, kind: Any, default: Any, doc: str, tmuxai: str = "", *, secret: bool = False) -> Setting:
    return Setting(f"tools.{key}", kind, default, doc, secret=secret, aliases=(tmuxai or key,))


SETTINGS = [
    _row("web_fetch.enabled", bool, None, "True lets it run unasked, and false removes it."),
    _row("web_fetch.allowed_domains", list, [], "If any, the only hosts that are fetched, with their subdomains."),
    _row("web_fetch.blocked_domains", list, [], "Hosts that are never fetched, with their subdomains."),
    _row("web_fetch.private_hosts", list, [], "Names, addresses and networks that are fetched though not public."),
    _row("web_fetch.max_chars", int, 25_000, "How much of a page one call returns."),
    _row("web_fetch.safety.max_size", int, 10 << 20, "The largest response in bytes, once decompressed."),
    _row("web_fetch.safety.timeout", float, 30, "Seconds for a fetch and its redirects.", "web_fetch.timeout_seconds"),
    _row("web_fetch.safety.allow_redirect", bool, True, "Whether to follow redirects.", "web_fetch.allowed_redirects"),
    _row("web_fetch.wayback_url", str, "https://archive.org", "Asked for pages that are gone. Empty: nobody is."),
    _row("web_search.enabled", bool, None, "True lets it run unasked, and false removes it."),
    _row(
        "web_search.default_engine",
        ("", "duckduckgo", "brave", "searxng", "google"),
        "",
        "Default: the first that is set up under `providers`, or else DuckDuckGo.",
        "web_search.default_provider",
    ),
    _row("web_search.engines", list, [], "Engines that a call may name, besides the default and those set up."),
    _row("web_search.max_results", int, 10, "How many results a search returns, unless the call has a `limit`."),
    _row("web_search.max_result_chars", int, 6000, "How long the list of results may be."),
    _row("web_search.fetch_max_chars", int, 15_000, "How much of each page `/websearch -f` adds."),
    _row("web_search.timeout", float, 10, "Seconds for a search.", "web_search.timeout_seconds"),
    _row("web_search.providers.*.base_url", str, "", "Where an engine answers. SearXNG has no default."),
    _row("web_search.providers.*.api_key", str, "", "Brave's or Google's key.", secret=True),
    _row("web_search.providers.*.engine_id", str, "", "The id of a Google Programmable Search Engine."),
]
