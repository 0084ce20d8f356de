"""Taking jobs from the queue and running their handlers. DBOS allows one worker in a process."""

import contextvars
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer
from dbos import error as dbos_errors

from infer.core.cancel import Cancel
from infer.core.errors import Cancelled, InferError, describe
from infer.fronts.daemon.engine.client import APPLICATION, GIVEN_UP, QUEUE, UNFINISHED, VERSION, WORKFLOW, Client
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.engine.signals import Signals
from infer.fronts.daemon.work import HANDLERS, Daemon, Job

POLL_SECONDS = 0.5  # for jobs that another process submits; this one's wake the queue
UNWIND_SECONDS = 3
TRIES_AT_GIVING_UP = 2


class Worker:
    def __init__(self, daemon: Daemon, client: Client, signals: Signals) -> None:
        self._daemon = daemon
        self._client = client
        self._signals = signals
        self._running: set[Cancel] = set()
        self._changed = threading.Condition()
        self._ended = threading.Event()
        self.is_cut_off = False

    def start(self, executor: str) -> None:
        settings = self._daemon.settings
        config = DBOSConfig(
            name=APPLICATION,
            application_version=VERSION,
            executor_id=executor,
            system_database_url=self._client.database.url.render_as_string(hide_password=False),
            system_database_engine=self._client.database.engine,
            serializer=DBOSPortableJSONSerializer(),
            run_migrations=False,
            use_listen_notify=False,
            log_level="WARNING",
        )
        DBOS(config=config)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=settings["daemon.max_takeovers"] + TRIES_AT_GIVING_UP)
        def run(job: str) -> str:
            # In its own context, DBOS would record a handler's queries as steps, and replay them after a takeover.
            return contextvars.Context().run(self._run, Job(*json.loads(job)))

        self._client.dbos.register_queue(
            QUEUE,
            partition_concurrency=1,
            worker_concurrency=settings["channels.max_workers"],
            polling_interval_sec=POLL_SECONDS,
            on_conflict="always_update",
        )
        DBOS.launch()
        threading.Thread(target=self._wake_after_jobs, daemon=True).start()
        self.wake()

    def wake(self) -> None:
        with suppress(dbos_errors.DBOSException):  # it has stopped taking jobs
            DBOS.wake_queue(QUEUE)

    def stop_lane(self, lane: str) -> bool:
        """Its first job may be waiting still, for a worker or after a takeover."""
        unfinished = self._client.find(status=list(UNFINISHED), queue_name=QUEUE)
        if jobs := [job for job in unfinished if job.queue_partition_key == lane]:
            self._signals.give(_stop_topic(min(jobs, key=lambda job: job.priority).workflow_id), True)
        return bool(jobs)

    def take_over(self, members: Callable[[], set[str]]) -> None:
        """The jobs are read first, so that those of a daemon that has only just joined are not taken."""
        executors = {job.executor_id for job in self._client.running()}
        for executor in executors - members():
            if jobs := DBOS.recover_workflows([executor]):
                log.warning("Took over from a daemon that is gone", extra={"daemon": executor, "jobs": len(jobs)})
                self.wake()

    def finish(self, grace: int) -> None:
        """Take no more jobs, and give the running ones some time."""
        DBOS.destroy(workflow_completion_timeout_sec=grace)

    def cut_off(self) -> None:
        """Cancel the running jobs, but leave them unfinished in the queue."""
        with self._changed:
            self.is_cut_off = True
            for cancel in self._running:
                cancel.set()
            self._changed.wait_for(lambda: not self._running, UNWIND_SECONDS)

    def hand_over(self, executor: str) -> None:
        """Put its unfinished jobs back in their places. That clears their count of takeovers: they killed nobody."""
        if jobs := [job.workflow_id for job in self._client.running() if job.executor_id == executor]:
            with self._client.database.explaining():
                self._client.dbos.resume_workflows(jobs)

    def _run(self, job: Job) -> str:
        cancel = Cancel()
        with self._changed:
            if self.is_cut_off:
                raise Cancelled
            self._running.add(cancel)
        try:
            with self._signals.on(_stop_topic(job.id), cancel.set):
                outcome = self._outcome(job, cancel)
        finally:
            with self._changed:
                self._running.remove(cancel)
                self._changed.notify_all()
        if self.is_cut_off:
            raise Cancelled  # DBOS records the outcome of an Exception, but not of this
        self._ended.set()
        return outcome

    def _outcome(self, job: Job, cancel: Cancel) -> str:
        started, about = time.monotonic(), {"kind": job.kind, "job": job.id, "lane": job.lane}
        try:
            if job.kind not in HANDLERS:
                raise InferError(f"This daemon knows no job of the kind {job.kind}. Upgrade it.")
            handler = import_module(HANDLERS[job.kind])
            if self._client.takeovers_of(job.id) > self._daemon.settings["daemon.max_takeovers"]:
                if hasattr(handler, "give_up"):
                    handler.give_up(self._daemon, job)
                raise InferError(GIVEN_UP)
            outcome = json.dumps({"result": handler.handle(self._daemon, job, cancel)})
        except Cancelled:
            log.info("Job cut off" if self.is_cut_off else "Job stopped", extra=about)
            return json.dumps({"error": "The job was stopped."})
        except (Exception, SystemExit) as error:
            log.exception("Job failed", extra=about)
            return json.dumps({"error": describe(error)})
        log.info("Job done", extra=about | {"seconds": round(time.monotonic() - started, 3)})
        return outcome

    def _wake_after_jobs(self) -> None:
        """A lane is free once DBOS has recorded its job's end. That takes a moment, and nothing announces it."""
        while self._ended.wait():
            self._ended.clear()
            for pause in (0.01, 0.03, 0.1):
                time.sleep(pause)
                self.wake()
                if self._ended.is_set():
                    break


def _stop_topic(job_id: str) -> str:
    return f"stop-job:{job_id}"
