"""The conversation's log: the only state. Entries are appended, and what the model sees is derived from them."""

import time
from collections.abc import Callable, Iterable

from infer.core.messages import Call, Message, calls_of

INTERRUPTED = "The call was interrupted, and may have partly run. Check before you repeat it."


def interrupted(call: Call) -> Message:
    return {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": INTERRUPTED, "error": True}


class Log:
    def __init__(self, entries: Iterable[Message] = (), save: Callable[[Message], None] | None = None) -> None:
        self.entries: list[Message] = []
        self.context: list[Message] = []
        """What the model sees. The list is changed in place, so a request that holds it is always current."""
        self.unanswered: list[Call] = []
        self.kits: list[str] = []  # those that entries have loaded
        self._save = save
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
        """The entries from the user's latest prompt on."""
        for index in range(len(self.entries) - 1, -1, -1):
            if is_prompt(self.entries[index]):
                return self.entries[index:]
        return self.entries[:]

    def _take(self, entry: Message) -> None:
        self.entries.append(entry)
        self.kits += entry.get("loads", ())
        if entry["role"] == "tool":
            self._take_result(entry)
        elif entry["role"] in ("user", "assistant"):
            # Providers refuse a call without a result, and people edit logs by hand.
            self.context.extend(map(interrupted, self.unanswered))
            self.context.append(entry)
            self.unanswered = calls_of(entry)

    def _take_result(self, result: Message) -> None:
        for call in self.unanswered:
            if call.id == result.get("tool_call_id"):
                self.unanswered.remove(call)
                self.context.append(result)
                return


def is_prompt(entry: Message) -> bool:
    """Whether the entry began a turn, unlike a nudge or a message sent in mid-run."""
    return entry["role"] == "user" and not entry.get("hidden") and not entry.get("steer")
