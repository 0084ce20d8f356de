"""Values that one job waits for and that any daemon may give, such as the answer to an approval."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from infer.core.cancel import Cancel
from infer.fronts.daemon.engine.database import SIGNALS, Database


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._watchers: list[tuple[str, Callable[[], object]]] = []

    def give(self, topic: str, value: Any) -> None:
        signal = self._database.insert(SIGNALS, topic=topic, value=json.dumps(value), at=self._database.now)
        self._database.change(signal.on_conflict_do_nothing())
        self.deliver()

    def read(self, topic: str) -> Any:
        rows = self._database.rows(SIGNALS.select().where(SIGNALS.c.topic == topic))
        return json.loads(rows[0].value) if rows else None

    def wait_for(self, topic: str, seconds: float, cancel: Cancel) -> Any:
        woken = threading.Event()
        with cancel.on(woken.set), self.on(topic, woken.set):
            if (value := self.read(topic)) is not None:
                return value
            woken.wait(seconds)
        cancel.check()
        return self.read(topic)

    @contextmanager
    def on(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        """Have `deliver` call `wake`, once, if the topic has a value during the block."""
        with self._lock:
            self._watchers.append((topic, wake))
        try:
            yield
        finally:
            self._remove(lambda watcher: watcher == (topic, wake))

    def deliver(self) -> None:
        """One query for all who wait, and none if nobody does."""
        with self._lock:
            topics = {topic for topic, _ in self._watchers}
        if topics:
            rows = self._database.rows(sa.select(SIGNALS.c.topic).where(SIGNALS.c.topic.in_(topics)))
            given = {row.topic for row in rows}
            for _, wake in self._remove(lambda watcher: watcher[0] in given):
                wake()

    def prune(self, age: float) -> None:
        self._database.change(SIGNALS.delete().where(SIGNALS.c.at < self._database.now - age))

    def _remove(self, is_done: Callable[[Any], bool]) -> list[tuple[str, Callable[[], object]]]:
        with self._lock:
            done = [watcher for watcher in self._watchers if is_done(watcher)]
            self._watchers = [watcher for watcher in self._watchers if not is_done(watcher)]
        return done
