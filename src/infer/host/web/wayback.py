"""The Wayback Machine's copy of a public page that is gone or turns us away."""

import json
import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ToolError
from infer.host.web.addresses import canonical_url, host_of
from infer.host.web.fetch import Page, Unavailable, fetch
from infer.host.web.reach import Reach

GONE_OR_BLOCKED = (403, 404, 410, 429, 451)
SECRET_NAME = r"(?i)key|token|secret|pass|pwd|auth|sig|sess|sid|code|cred|jwt|otp|mail"
RANDOM_RUN = r"(?=[A-Za-z]*\d)[A-Za-z\d]{16,}|(?i:[\da-f]{8}(-[\da-f]{4}){3})"


def fetch_or_archived(settings: Settings, url: str, cancel: Cancel) -> tuple[Page, str]:
    """The page, and a sentence that says so if it is an archived copy."""
    url = canonical_url(url)
    try:
        return fetch(settings, url, cancel), ""
    except Unavailable as failure:
        may_ask = failure.is_public and failure.status in GONE_OR_BLOCKED and not looks_secret(url)
        if not (may_ask and settings["tools.web_fetch.wayback_url"]):
            raise
        try:
            page, day = _archived(settings, url, cancel)
        except (ToolError, ValueError, LookupError, TypeError):
            raise ToolError(f"{failure} The Wayback Machine gave no copy.") from None
        return page, f"The site answered HTTP {failure.status}. This is the Wayback Machine's copy of {day}."


def looks_secret(url: str) -> bool:
    parts = urlsplit(url)
    names = " ".join(name for name, _ in parse_qsl(parts.query, keep_blank_values=True))
    return bool("@" in parts.netloc or re.search(SECRET_NAME, names) or re.search(RANDOM_RUN, url))


def _archived(settings: Settings, url: str, cancel: Cancel) -> tuple[Page, str]:
    archive = canonical_url(settings["tools.web_fetch.wayback_url"]).rstrip("/")
    reach = Reach(allowed=[], blocked=Reach.of(settings).blocked, private=[host_of(archive)])
    answer = fetch(settings, f"{archive}/wayback/available?{urlencode({'url': url})}", cancel, reach)
    closest = json.loads(answer.body)["archived_snapshots"]["closest"]
    time = closest["timestamp"]
    as_captured = str(closest["url"]).replace(f"/{time}/", f"/{time}id_/", 1)  # no toolbar, and its own links
    return fetch(settings, as_captured, cancel, reach)._replace(url=url), f"{time[:4]}-{time[4:6]}-{time[6:8]}"
