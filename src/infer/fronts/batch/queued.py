"""Rows that the daemons answer."""

import threading

from infer.core.cancel import Cancel
from infer.core.errors import InferError, UsageError
from infer.core.events import Front, Notice
from infer.core.usage import Totals
from infer.fronts.batch.source import Row
from infer.fronts.batch.task import Outcome, Task
from infer.fronts.daemon.engine.client import Client
from infer.fronts.daemon.work import Job
from infer.host.conversations.store import new_id
from infer.host.settings.layers import Settings


class Queued:
    def __init__(self, settings: Settings, front: Front, task: Task, stop: Cancel) -> None:
        if settings.flags.keys() & {"url", "api_key"}:
            raise UsageError("The daemons use their own URLs and keys. Leave out -u and -k, and name a model with -m.")
        flags = {**settings.flags, **{key: settings[key] for key in ("budget.max_cost", "storage.enabled")}}
        self._order = {"task": task, "flags": flags, "workspace": str(settings.workspace)}
        self._stop = stop
        self._spent = 0.0
        self._lock = threading.Lock()
        self._client = Client(settings)
        if not self._client.has_daemon:
            front.show(Notice("No daemon is running. The rows wait until you start one: infer daemon"))

    def answer(self, row: Row) -> Outcome:
        name = f"row-{new_id()}"
        self._client.submit(Job("row", name, name, self._order | {"row": row.input, "spent": self._spent}))
        try:
            outcome = Outcome(*self._client.result(name, self._stop))
        except InferError as error:
            return Outcome({"error": str(error)}, is_suspect=True)
        bill = Totals(*outcome.bill)
        with self._lock:
            self._spent += bill.cost or 0
        return outcome._replace(bill=bill)

    def close(self) -> None:
        self._client.close()
