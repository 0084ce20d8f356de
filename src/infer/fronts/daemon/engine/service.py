"""One daemon, from its start to its end."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from importlib import import_module
from typing import Any

from infer.core.cancel import Cancel
from infer.core.channels import Channel
from infer.core.errors import Cancelled, InferError
from infer.fronts.daemon.engine.client import Client
from infer.fronts.daemon.engine.database import Notes
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.engine.presence import Presence
from infer.fronts.daemon.engine.signals import Signals
from infer.fronts.daemon.engine.worker import Worker
from infer.fronts.daemon.work import SOURCES, Job
from infer.host.settings.layers import Settings

SIGNAL_SECONDS = 0.2  # for signals from another daemon; this one's are delivered at once
PRUNE_SECONDS = 3600
PRUNE_BATCH = 500
MAX_BACK_OFF_SECONDS = 60
SOURCES_END_SECONDS = 2


class Service:
    """The `Daemon` of work.py."""

    def __init__(self, settings: Settings, channels: Mapping[str, Channel]) -> None:
        self.settings = settings
        self.channels = channels
        self._client = Client(settings)
        self.notes = Notes(self._client.database)
        self._signals = Signals(self._client.database)
        self._presence = Presence(self._client.database, settings["daemon.takeover_seconds"])
        self._worker = Worker(self, self._client, self._signals)
        self._stop = Cancel()
        self._taken_for_dead = threading.Event()

    @property
    def is_leaving(self) -> bool:
        return self._worker.is_cut_off

    def submit(self, job: Job) -> None:
        self._client.submit(job)
        self._worker.wake()

    def stop_lane(self, lane: str) -> bool:
        return self._worker.stop_lane(lane)

    def signal(self, topic: str, value: Any) -> None:
        self._signals.give(topic, value)

    def wait_for(self, topic: str, seconds: float, cancel: Cancel) -> Any:
        return self._signals.wait_for(topic, seconds, cancel)

    @contextmanager
    def leading(self, name: str, stop: Cancel) -> Iterator[Cancel]:
        over = Cancel()  # a lease is lost only by being taken for dead, which stops this daemon
        with stop.on(over.set), self._stop.on(over.set), self._presence.lease(name, over):
            log.info("Leading", extra={"lease": name})
            yield over

    def serve(self) -> bool:
        """Until a signal, or until it finds that it was taken for dead, which makes it False."""
        self._presence.join()
        _repeat(self._pulse, self._presence.interval, Cancel())  # the jobs are this daemon's to its very end
        self._worker.start(self._presence.id)
        _repeat(partial(self._worker.take_over, self._presence.members), self._presence.interval, self._stop)
        _repeat(self._signals.deliver, SIGNAL_SECONDS, Cancel())
        _repeat(self._prune, PRUNE_SECONDS, self._stop)
        sources = [_in_background(partial(self._keep_running, source)) for source in SOURCES]
        with suppress(KeyboardInterrupt, SystemExit):
            log.info("Ready", extra={"daemon": self._presence.id, "channels": ",".join(self.channels)})
            self._taken_for_dead.wait()
        if self._taken_for_dead.is_set():
            log.error("Taken for dead after a long silence; another daemon has the jobs. Start this one again.")
            self._stop.set()
            self._worker.cut_off()
            return False
        self._shut_down(sources)
        return True

    def _shut_down(self, sources: list[threading.Thread]) -> None:
        log.info("Stopping")
        deadline = time.monotonic() + SOURCES_END_SECONDS
        with suppress(KeyboardInterrupt, SystemExit):  # a second signal ends the grace
            self._stop.set()
            self._worker.finish(self.settings["daemon.grace_seconds"])
            for source in sources:
                source.join(deadline - time.monotonic())
        self._worker.cut_off()
        self._worker.hand_over(self._presence.id)
        self._presence.leave()
        log.info("Stopped")

    def _pulse(self) -> None:
        if not self._presence.pulse():
            self._taken_for_dead.set()

    def _keep_running(self, source: str) -> None:
        pause = 1
        while not self._stop.is_set:
            started = time.monotonic()
            try:
                import_module(source).run(self, self._stop)
                return
            except Exception:
                if time.monotonic() - started > MAX_BACK_OFF_SECONDS:
                    pause = 1
                log.exception("Source failed", extra={"source": source, "retry_seconds": pause})
            self._stop.sleep(pause)
            pause = min(pause * 2, MAX_BACK_OFF_SECONDS)

    def _prune(self) -> None:
        age = timedelta(days=self.settings["daemon.keep_days"])
        self._signals.prune(age.total_seconds())
        cutoff = (datetime.now(UTC) - age).isoformat()
        while old := self._client.find(completed_before=cutoff, limit=PRUNE_BATCH):
            self._client.dbos.delete_workflows([job.workflow_id for job in old])


def _repeat(chore: Callable[[], None], seconds: float, stop: Cancel) -> None:
    """A failure is logged when it begins, and not again for as long as it lasts."""

    def loop() -> None:
        is_failing = False
        while True:
            try:
                chore()
                is_failing = False
            except Exception as error:
                if not is_failing and not stop.is_set:
                    log.error("Waiting for the database" if isinstance(error, InferError) else "Fault", exc_info=error)
                is_failing = True
            stop.sleep(seconds)

    _in_background(loop)


def _in_background(work: Callable[[], None]) -> threading.Thread:
    def run() -> None:
        with suppress(Cancelled):
            work()

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
