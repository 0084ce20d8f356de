"""A row of `infer batch --queue`."""

from contextlib import closing
from functools import partial
from pathlib import Path

from infer.app.conversation import Conversation
from infer.app.conversation.durable import run_once
from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.fronts.batch.crew import Crew
from infer.fronts.batch.task import Outcome, Task
from infer.fronts.daemon.unattended import Unwatched
from infer.fronts.daemon.work import Daemon, Job
from infer.host.settings.load import load

UNLISTED = "batch"  # the parent of rows' logs, which keeps them out of listings


def handle(daemon: Daemon, job: Job, cancel: Cancel) -> Outcome:
    try:
        return _answer(daemon, job, cancel)
    except InferError as error:  # a row's own failure is an outcome, so this one is the daemon's
        return Outcome({"error": str(error)}, is_shared=True)


def _answer(daemon: Daemon, job: Job, cancel: Cancel) -> Outcome:
    """Until the row is answered it has a log, from which another daemon can go on."""
    order = job.payload
    if not (workspace := Path(order["workspace"])).is_dir():
        raise InferError(f"A daemon has no folder {workspace}. Name one that the daemons share with -C.")
    flags = {**daemon.settings.flags, **order["flags"], "storage.enabled": True, "session": None}
    settings = load(workspace, daemon.settings.env, flags)
    with closing(Crew(settings, Unwatched(job), Task(*order["task"]), cancel, daemon.notes)) as crew:
        crew.budget.add(order["spent"])
        parent = "" if order["flags"]["storage.enabled"] else UNLISTED
        conversation = Conversation(settings, crew.ctx.user, crew.ctx.notify, job.id, parent)
        conversation.seize()
        outcome = crew.answer_in(conversation, order["row"], partial(run_once, job_id=job.id, stop=cancel))
    if parent:
        key = conversation.store.key_of(job.id, parent)
        conversation.store.archive.remove(key, f"{key}/")
    return outcome
