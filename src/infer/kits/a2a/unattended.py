"""An unattended run has no next turn, so it waits for its remote tasks."""

import time

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.rules import Rule, RunTurn

LIMIT = "a2a.task.agent_mode_max_wait_seconds"


def rules(ctx: Context) -> list[Rule]:
    return [AwaitTasks()]


class AwaitTasks(Rule):
    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        reply = proceed(prompt)
        from infer.kits.a2a.tasks import Tasks

        tasks, deadline = ctx.use(Tasks), time.monotonic() + ctx.settings[LIMIT]
        while not (overdue := tasks.wait(deadline)) and ctx.inbox:
            reply = proceed(ctx.inbox.popleft())
        for task in overdue:
            ctx.notify(f"Stopped waiting for task {task.id} of {task.agent}, which is still at work. Raise {LIMIT}.")
        return reply
