"""What the calendar tools do."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from icalendar import Event

from infer.core.context import Context
from infer.core.errors import InferError, ToolError
from infer.core.messages import Json
from infer.core.tools import Result
from infer.host.editing.diff import diff
from infer.host.parallel import for_each
from infer.host.text.letters import folded
from infer.host.users.accounts import now_for
from infer.host.users.dav import Collection, Item, as_read
from infer.kits.calendar import series, times
from infer.kits.calendar.editing import Draft
from infer.kits.calendar.sources import CalDav, Subscription, subscriptions
from infer.kits.calendar.wording import details, headline, line, text
from infer.kits.planned import Plan

DEFAULT_SPAN = 30 * times.DAY
MAX_FAULTS = 10
Source = Collection | Subscription


class Found(NamedTuple):
    event: Event
    source: Source
    item: Item
    repeats: bool


class Agenda:
    """Serves one call."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._dav, self._now = ctx, ctx.use(CalDav), now_for(ctx.user)
        self._faults: list[str] = []

    def calendars(self) -> Result:
        lines = [
            f"- {each.name} ({each.path if isinstance(each, Collection) else 'a subscription, read-only'})"
            for each in self._sources("")
        ]
        return Result("\n".join([*lines, *self._faults]))

    def events(self, calendar: str, start_date: str, end_date: str, search: str, limit: int) -> Result:
        first = times.parse(start_date or "today", self._now)
        last = times.parse(end_date, self._now) if end_date else first + DEFAULT_SPAN
        start, end = self._local(first), self._local(last if times.is_timed(last) else last + times.DAY)
        if end <= start:
            raise ToolError("end_date must be after start_date, or the same day.")
        found = [each for each in self._between(self._sources(calendar), start, end) if _matches(each.event, search)]
        found.sort(key=lambda each: self._local(each.event.start).timestamp())
        shown = found[: max(limit, 1)]
        span = f"from {times.spoken(first, self._now)} through {times.spoken(last, self._now)}"
        lines = [f"Events {span}:" if found else f"No events {span}{f' match {search!r}' * bool(search)}."]
        lines += map(self._listed, shown)
        if len(found) > len(shown):
            lines.append(f"{len(found) - len(shown)} more follow. Narrow the range or raise the limit.")
        read = as_read(*(each.item for each in shown if each.item.path))
        is_subscribed = any(isinstance(each.source, Subscription) for each in shown)
        origin = {"outside": "a calendar subscription"} if is_subscribed else _origin([f.event for f in shown])
        return Result("\n".join(lines + self._faults[:MAX_FAULTS]), extra=read | origin)

    def event(self, path: str) -> Result:
        return self._shown("", self._dav.read(path))

    def creation(self, calendar: str, start: str, end: str, **texts: str) -> Plan:
        collection, draft = self._dav.only(calendar), Draft.blank(self._now)
        if not (start and texts["summary"].strip()):
            raise ToolError("An event needs a summary and a start.")
        draft.change("", start, end, texts, ())
        uid, content = draft.calendar.events[0].uid, str(draft)
        preview = diff(collection.name, None, details(draft.calendar, self._now))
        return Plan(preview, lambda: self._shown("Created.\n", self._dav.create(collection, uid, content)))

    def update(self, path: str, occurrence: str, start: str, end: str, clear: Sequence[str], **texts: str) -> Plan:
        if not (start or end or clear or any(texts.values())):
            raise ToolError("Give a field to change. To empty one, name it in `clear`.")
        item, draft, before = self._opened(path)
        draft.change(occurrence, start, end, texts, clear)
        return self._saving(item, draft, before, "Updated.\n")

    def deletion(self, path: str, occurrence: str) -> Plan:
        item, draft, before = self._opened(path)
        if occurrence:
            draft.drop(occurrence)
            if draft.calendar.events:
                return self._saving(item, draft, before, "Deleted that occurrence.\n")
        return Plan(diff(path, before, None), lambda: self._dav.delete(item))

    def _opened(self, path: str) -> tuple[Item, Draft, str]:
        item = self._dav.unchanged(path)
        calendar = series.parse(item.text)
        if not calendar.events:
            raise ToolError(f"{path} is not an event.")
        return item, Draft(calendar, self._now), details(calendar, self._now)

    def _saving(self, item: Item, draft: Draft, before: str, outcome: str) -> Plan:
        preview = diff(item.path, before, details(draft.calendar, self._now))
        return Plan(preview, lambda: self._shown(outcome, self._dav.replace(item, str(draft))))

    def _shown(self, outcome: str, item: Item) -> Result:
        calendar = series.parse(item.text)
        told = f"{outcome}{details(calendar, self._now)}Path: {item.path}"
        return Result(told, extra=as_read(item) | _origin(calendar.events))

    def _sources(self, name: str) -> list[Source]:
        feeds = subscriptions(self._dav.account)
        sources: list[Source] = [each for each in feeds if name.strip().casefold() in ("", each.name.casefold())]
        names = [each.name for each in feeds]
        if self._dav.account.get("server") or not feeds:
            try:
                sources[:0] = self._dav.named(name)
            except ToolError as error:
                if not sources:
                    raise
                self._faults.append(f"Left out: the server's calendars. {error}")
            else:
                names += [each.name for each in self._dav.collections]
        if not sources:
            raise ToolError(f"There is no calendar {name!r}. Leave it out for all, or choose: {', '.join(names)}.")
        return sources

    def _between(self, sources: list[Source], start: datetime, end: datetime) -> list[Found]:
        def read(source: Source) -> list[Found]:
            if isinstance(source, Subscription):
                return self._expanded(source, source.fetch(self._ctx), start, end)
            found = []
            for item in self._dav.around(source, start, end):
                try:
                    found += self._expanded(source, item, start, end)
                except ToolError as error:
                    self._faults.append(f"Left out: an event in {source.name}. {error}")
            return found

        results = for_each(self._ctx, "Calendars", sources, read)
        failed = [f"{s.name}. {r}" for s, r in zip(sources, results, strict=True) if isinstance(r, InferError)]
        if len(failed) == len(sources):
            raise ToolError("\n".join([*(f"Cannot read {each}" for each in failed), *self._faults]))
        self._faults[:0] = (f"Left out: {each}" for each in failed)
        return [each for result in results if isinstance(result, list) for each in result]

    def _expanded(self, source: Source, item: Item, start: datetime, end: datetime) -> list[Found]:
        calendar, found = series.parse(item.text), list[Found]()
        for events in series.series_in(calendar):
            self._ctx.cancel.check()
            try:
                within = series.occurrences(calendar, events, start, end)
                found += (Found(each, source, item, series.repeats(events[0])) for each in within)
            except ToolError as error:
                self._faults.append(f"Left out: an event in {source.name}. {error}")
        return found

    def _listed(self, found: Found) -> str:
        notes = (found.source.name, "repeats" * found.repeats, found.item.path and f"path {found.item.path}")
        about = "" if found.item.path else line(found.event, "DESCRIPTION")  # cal_event cannot open these
        return f"- {headline(found.event, self._now)} ({', '.join(filter(None, notes))}) {about}".rstrip()

    def _local(self, when: date) -> datetime:
        return times.moment(when, self._now.tzinfo)


def _matches(event: Event, search: str) -> bool:
    words = folded(" ".join(text(event, name) for name in ("SUMMARY", "LOCATION", "DESCRIPTION", "ATTENDEE")))
    return all(word in words for word in folded(search).split())


def _origin(events: Sequence[Event]) -> Json:
    """Anybody can put an invitation on a calendar, and name the user as its organizer. Other events are the user's."""
    return {"outside": "a calendar invitation"} if any("ORGANIZER" in event for event in events) else {}
