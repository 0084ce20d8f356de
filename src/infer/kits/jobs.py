"""Commands that run in the background."""

import re
import time
from collections.abc import Iterator
from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Effect, tool
from infer.host.sandbox.job import GRACE_SECONDS, Job
from infer.host.sandbox.output import HEAD
from infer.host.sandbox.shell import Shell
from infer.host.terminal.tables import table

LONGEST_WAIT = 600
POLL_SECONDS = 0.05
GAP_NOTE = re.compile(r"\[[\d,]+ bytes left out\. ")


@tool(Effect.READS)
def bash_output(
    ctx: Context,
    bash_id: str,
    filter: Annotated[str, "a regex: only lines that match"] = "",  # noqa: A002
    wait: Annotated[float, "seconds to wait for the job to end, or for filter to match"] = 0,
) -> str:
    """Get what a background job has printed since you last asked."""
    job = _job(ctx, bash_id)
    if filter:
        output = _matching_lines(ctx, job, filter, wait)
    else:
        _wait(ctx, job, wait)
        output = job.output.read().rstrip()
    nothing = f"[No new output{' that matches' * bool(filter)}.]"
    return f"{output or nothing}\n[Job {bash_id}: {_state(job)}]"


@tool(Effect.READS)
def list_shells(ctx: Context) -> str:
    """List the background jobs."""
    jobs = ctx.use(Shell).jobs
    rows = [{"id": name, "state": _state(job), "command": job.command[:200]} for name, job in jobs.items()]
    return table(rows) if rows else "No background jobs."


@tool()
def kill_shell(ctx: Context, shell_id: str) -> str:
    """Stop a background job and all that it started."""
    job = _job(ctx, shell_id)
    job.stop()  # even if its shell has ended, what that started may live on
    _wait(ctx, job, GRACE_SECONDS)
    return f"Job {shell_id}: {_state(job)}"


def _job(ctx: Context, name: str) -> Job:
    jobs = ctx.use(Shell).jobs
    if name not in jobs:
        raise ToolError(f"There is no job {name}. Jobs: {', '.join(jobs) or 'none'}.")
    return jobs[name]


def _state(job: Job) -> str:
    if job.timed_out:
        return "timed out"
    return f"finished, exit status {job.status}" if job.state == "finished" else job.state


def _while_running(ctx: Context, job: Job, seconds: float) -> Iterator[None]:
    """Yields at once, and again after each pause."""
    deadline = time.monotonic() + min(seconds, LONGEST_WAIT)
    while True:
        is_last = job.status is not None or not time.monotonic() < deadline
        yield
        if is_last:
            return
        ctx.cancel.sleep(POLL_SECONDS)


def _wait(ctx: Context, job: Job, seconds: float) -> None:
    for _ in _while_running(ctx, job, seconds):
        pass


def _matching_lines(ctx: Context, job: Job, pattern: str, seconds: float) -> str:
    try:
        wanted = re.compile(pattern)
    except re.error as error:
        raise ToolError(f"filter is not a valid regex: {error}.") from None
    lines, gaps = [""], list[str]()
    for _ in _while_running(ctx, job, seconds):
        lines = (lines[-1][-HEAD:] + job.output.read()).split("\n")  # the last line may have been unfinished
        gaps = [line for line in lines if GAP_NOTE.match(line)] or gaps
        if matches := [line for line in lines if line and line not in gaps and wanted.search(line)]:
            return "\n".join(matches + gaps)
    return "\n".join(gaps)
