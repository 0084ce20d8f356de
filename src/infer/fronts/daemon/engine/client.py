"""Submitting jobs and collecting their results, from a daemon or from any other process."""

import json
import logging
from typing import Any

from dbos import DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.fronts.daemon.engine.database import TICKETS, Database
from infer.fronts.daemon.engine.presence import living
from infer.fronts.daemon.work import Job
from infer.host.settings.layers import Settings

APPLICATION = "infer"
VERSION = "1"  # DBOS leaves the jobs of another version alone, so this must not follow infer's
QUEUE = "jobs"
WORKFLOW = "job"
UNFINISHED = ("ENQUEUED", "PENDING")
GIVEN_UP = "The job was given up: it was cut off more often than daemon.max_takeovers allows."


class Client:
    """Any thread may use it. Jobs wait in the database until a daemon runs."""

    def __init__(self, settings: Settings) -> None:
        logging.getLogger("dbos").addHandler(logging.NullHandler())  # or it would add one that prints
        self.database = Database(settings)
        self.database.create_tables()
        self.dbos = DBOSClient(
            system_database_engine=self.database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
        )

    @property
    def has_daemon(self) -> bool:
        return bool(living(self.database))

    def submit(self, job: Job) -> None:
        """DBOS orders a lane by priority and then by time, which old SQLite has in whole seconds: hence a ticket."""
        ticket = self.database.insert(TICKETS, queue=QUEUE, last=1)
        ticket = ticket.on_conflict_do_update(index_elements=["queue"], set_={"last": TICKETS.c.last + 1})
        with self.database.transaction() as connection:
            options = EnqueueOptions(
                workflow_name=WORKFLOW,
                workflow_id=job.id,
                app_version=VERSION,
                queue_name=QUEUE,
                queue_partition_key=job.lane,
                priority=connection.execute(ticket.returning(TICKETS.c.last)).scalar_one(),
            )
            self.dbos.enqueue_in_transaction(connection, options, json.dumps(job))

    def result(self, job_id: str, cancel: Cancel) -> Any:
        """Waits for what the handler returned. A job that failed, was stopped or was given up is an InferError."""
        pause = 0.02
        while (found := self.find(workflow_ids=[job_id], load_output=True)) and found[0].status in UNFINISHED:
            cancel.sleep(pause)
            pause = min(pause * 1.5, 0.5)
        if not found:
            raise InferError(f"The queue has no job {job_id}. Finished jobs are kept for daemon.keep_days.")
        if found[0].status != "SUCCESS":
            raise InferError(GIVEN_UP)
        outcome = json.loads(found[0].output)
        if "error" in outcome:
            raise InferError(outcome["error"])
        return outcome["result"]

    def find(self, load_output: bool = False, **filters: Any) -> list[Any]:
        with self.database.explaining():
            return self.dbos.list_workflows(load_input=False, load_output=load_output, **filters)

    def takeovers_of(self, job_id: str) -> int:
        return int(self.find(workflow_ids=[job_id])[0].recovery_attempts) - 1

    def running(self) -> list[Any]:
        """On any daemon, living or not."""
        return self.find(status="PENDING", queue_name=QUEUE)

    def close(self) -> None:
        self.database.engine.dispose()
