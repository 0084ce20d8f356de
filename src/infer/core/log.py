"""The conversation's log: the only state. Entries are appended, and what the model sees is derived from them."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from infer.core.folds import Row, folded, sources_of
from infer.core.messages import Call, Message, calls_of, note

INTERRUPTED = "The call was interrupted, and may have partly run. Check before you repeat it."


def interrupted(call: Call) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": INTERRUPTED, "error": True}


class Before(NamedTuple):
    """How things stood before a live entry. A fold makes a new list of rows, so the old list need not be copied."""

    rows: list[Row]
    length: int
    unanswered: list[Call]
    kits: list[str]
    outside: tuple[str, ...]


class Log:
    def __init__(self, entries: Iterable[Message] = (), save: Callable[[Message], None] | None = None) -> None:
        self.entries: list[Message] = []
        self.live: list[Message] = []  # the entries that no rewind has hidden, without the rewinds themselves
        self.context: list[Message] = []
        """What the model sees. The list is changed in place, so a request that holds it is always current."""
        self.rows: list[Row] = []  # the context, with the entry that each message came from
        self.unanswered: list[Call] = []
        self.kits: list[str] = []  # those that live entries have loaded
        self.outside: tuple[str, ...] = ()  # the sources of the strangers' text that is in the context
        self.rewritten_at = -1  # the latest note that changed the context; since then it has only grown
        self._save = save
        self._names: list[str] = []
        self._named: dict[str, int] = {}
        self._namesakes: dict[str, int] = {}
        self._parents: list[int] = []  # for each entry, the one that it followed
        self._history: dict[int, Before] = {}  # for each live entry, in order
        self.take(entries)

    def take(self, entries: Iterable[Message]) -> None:
        """Add entries that are saved already."""
        for entry in entries:
            self._take(entry)

    def append(self, entry: Message) -> None:
        entry.setdefault("time", round(time.time(), 3))
        if self._save:
            self._save(entry)
        self._take(entry)

    def turn(self) -> list[Message]:
        """The live entries from the user's latest prompt on."""
        for index in range(len(self.live) - 1, -1, -1):
            if is_prompt(self.live[index]):
                return self.live[index:]
        return self.live[:]

    def live_indexes(self) -> list[int]:
        """Where each live entry stands in `entries`."""
        return list(self._history)

    def name_of(self, index: int) -> str:
        """How a note refers to `entries[index]`. Unlike a position, it holds when an earlier line is lost."""
        return self._names[index]

    def rewind_note(self, index: int) -> Message:
        """Once it is appended, the context is what it was just before `entries[index]`, even a hidden one."""
        return note("rewind", before=self.name_of(index))

    def _take(self, entry: Message) -> None:
        index = len(self.entries)
        self._parents.append(self._tip())
        stem = f"{entry['role']}@{entry.get('time', '')}"
        self._namesakes[stem] = count = self._namesakes.get(stem, 0) + 1
        self._names.append(f"{stem}#{count}")
        self._named[self._names[index]] = index
        self.entries.append(entry)
        if entry["role"] == "system" and entry.get("note") == "rewind":
            self._rewind(self._named.get(str(entry.get("before")), index))
        else:
            self._apply(index)

    def _tip(self) -> int:
        return next(reversed(self._history), -1)

    def _apply(self, index: int) -> None:
        entry = self.entries[index]
        self._history[index] = Before(self.rows, len(self.rows), self.unanswered, self.kits, self.outside)
        self.live.append(entry)
        if isinstance(loads := entry.get("loads"), list):
            self.kits = list(dict.fromkeys([*self.kits, *map(str, loads)]))
        if entry["role"] == "tool":
            self._answer(index, entry)
        elif entry["role"] in ("user", "assistant"):
            for call in self.unanswered:  # providers refuse a call without a result, and people edit logs by hand
                self._add(self.rows[-1].entry, interrupted(call))
            self._add(index, entry)
            self.unanswered = calls_of(entry)
        elif rows := folded(self.rows, Row(index, entry), self._named):
            if rows[-1].entry == index:  # the summary took the place of the latest calls too
                self.unanswered = []
            self._show(rows)
            self._mark(*self.context)

    def _answer(self, index: int, result: Message) -> None:
        for at, call in enumerate(self.unanswered):
            if call.id == result.get("tool_call_id"):
                self.unanswered = self.unanswered[:at] + self.unanswered[at + 1 :]
                self._add(index, result)
                return

    def _add(self, index: int, message: Message) -> None:
        self.rows.append(Row(index, message))
        self.context.append(message)
        if "outside" in message:
            self._mark(message)

    def _mark(self, *messages: Message) -> None:
        self.outside = tuple(dict.fromkeys([*self.outside, *sources_of(*messages)]))

    def _show(self, rows: list[Row]) -> None:
        self.rows = rows
        self.context[:] = [row.message for row in rows]
        self.rewritten_at = len(self.entries) - 1

    def _rewind(self, target: int) -> None:
        hidden, base = [], self._parents[target]
        while base >= 0 and base not in self._history:
            hidden.append(base)
            base = self._parents[base]
        while self._tip() != base:
            self._undo(self._history.popitem()[1])
        for index in reversed(hidden):
            self._apply(index)
        self.rewritten_at = len(self.entries) - 1

    def _undo(self, before: Before) -> None:
        self.live.pop()
        if before.rows is not self.rows:
            self._show(before.rows)
        del self.rows[before.length :], self.context[before.length :]
        self.unanswered, self.kits, self.outside = before.unanswered, before.kits, before.outside


def is_prompt(entry: Message) -> bool:
    """Whether the entry began a turn, unlike a nudge or a message sent in mid-run."""
    return entry["role"] == "user" and not entry.get("hidden") and not entry.get("steer")
