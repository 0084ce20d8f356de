"""Where events come from: the CalDAV account, and subscriptions."""

import re
from contextlib import closing
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.http import Http, HttpRequest
from infer.host.users.dav import CALDAV, SILENT_SECONDS, Collection, Dav, Item
from infer.host.web.addresses import is_public
from infer.host.web.fetch import MAX_REDIRECTS, REDIRECTS
from infer.kits.calendar.times import DAY


class CalDav(Dav):
    service = CALDAV

    def around(self, calendar: Collection, start: datetime, end: datetime) -> list[Item]:
        """With a margin, since the server does not know in which zone the user's days lie."""
        first, last = (f"{each.astimezone(UTC):%Y%m%dT%H%M%SZ}" for each in (start - DAY, end + DAY))
        events = f'<c:comp-filter name="VEVENT"><c:time-range start="{first}" end="{last}"/></c:comp-filter>'
        return self.query(calendar, f'<c:comp-filter name="VCALENDAR">{events}</c:comp-filter>')


class Subscription(NamedTuple):
    name: str
    url: str  # often a secret, so it is never shown

    def fetch(self, ctx: Context) -> Item:
        """The user chose the first host. Any other that it redirects to must be public."""
        url = self.url
        with closing(Http(ctx.settings.env)) as http:
            for _ in range(MAX_REDIRECTS):
                is_free = urlsplit(url).hostname == urlsplit(self.url).hostname or http.proxy_for(url)
                request = HttpRequest(url, may_connect=None if is_free else is_public)
                with http.open(request, ctx.cancel, SILENT_SECONDS) as response:
                    if response.status == 200:
                        return Item("", "", _tidied(response.read()))
                if response.status not in REDIRECTS:
                    break
                try:
                    url = urljoin(url, response.headers.get("location", ""))
                except ValueError:
                    break
        raise ToolError(f"The server answered HTTP {response.status}.")


def _tidied(feed: bytes) -> str:
    """Feeds come from hand-written templates too, with stray line ends and trailing spaces."""
    unfolded = re.sub(r"\n[ \t]", "", re.sub(r"\r\r?\n|\r", "\n", feed.decode("utf-8-sig", errors="replace")))
    return "\n".join(map(str.rstrip, unfolded.split("\n")))


def subscriptions(account: Json) -> list[Subscription]:
    try:
        return [_subscription(entry) for entry in account.get("ical_urls") or ()]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ToolError("calendar.ical_urls in users.yaml must be a list of entries with `name` and `url`.") from None


def _subscription(entry: Json) -> Subscription:
    parts = urlsplit(entry["url"].strip())
    scheme = "https" if parts.scheme in ("webcal", "webcals") else parts.scheme
    return Subscription(str(entry.get("name") or parts.hostname), parts._replace(scheme=scheme).geturl())
