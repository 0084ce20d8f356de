"""The work that goes on beside a conversation, in one form: subagents, commands and A2A tasks."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from infer.app.agent import Agent
from infer.app.conversation.frames import unframed
from infer.app.subagents.child import Child
from infer.core.cancel import Cancel
from infer.host.sandbox.job import Job
from infer.host.sandbox.shell import Shell
from infer.kits.a2a.tasks import AT_WORK, Task, Tasks

LINES, TAIL_BYTES = 200, 16_000


class Work(NamedTuple):
    kind: str  # subagent, command or A2A
    id: str
    title: str
    state: str
    is_active: bool
    output: Callable[[], str]  # the latest, which stays unread for the model
    cancel: Callable[[], object]  # it may take a while


def work_of(agent: Agent) -> Iterator[Work]:
    """From any thread."""
    shell, tasks = agent.ctx.peek(Shell), agent.ctx.peek(Tasks)
    for child in list(agent.subagents.started.values()):
        is_active = child.state in ("running", "waiting")
        yield Work("subagent", child.id, child.task.label, child.state, is_active, partial(_report, child), child.close)
    for name, job in list(shell.jobs.items()) if shell else ():
        state = "timed out" if job.timed_out else f"exit {job.status}" if job.state == "finished" else job.state
        yield Work("command", name, job.command, state, job.state == "running", partial(_tail, job), job.stop)
    for task in list(tasks.all.values()) if tasks else ():
        is_active = task.state in (*AT_WORK, "input-required")
        yield Work(
            "A2A", task.id, task.agent, task.state, is_active, partial(_describe, task), partial(task.cancel, Cancel())
        )


def _report(child: Child) -> str:
    """Without its heading, which the list has."""
    return unframed(child.report(activity=LINES).text).partition("\n")[2]


def _tail(job: Job) -> str:
    # The command can put a link or a pipe in its output file's place.
    flags = os.O_NOFOLLOW | os.O_NONBLOCK
    with (
        suppress(OSError),
        open(job.output.path, "rb", opener=lambda path, usual: os.open(path, usual | flags)) as file,
    ):
        file.seek(max(file.seek(0, os.SEEK_END) - TAIL_BYTES, 0))
        return file.read(TAIL_BYTES).decode(errors="replace")
    return ""


def _describe(task: Task) -> str:
    return f"Agent: {task.agent}\nTask: {task.id}\nContext: {task.context}"
