"""Hooks run files that the model can write, so they are confined and checkpointed as its own commands are."""

import json

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.rules import Write
from infer.host.sandbox.programs import run_program
from infer.host.secrets import Secrets
from infer.rules.hooks.moment import Moment

TIMEOUT = 30


class Commands:
    def __init__(self, hooks: list[Json]) -> None:
        self._hooks = hooks
        self._fired: set[int] = set()

    def run(self, ctx: Context, moment: Moment) -> list[str]:
        """What went wrong. A guard's refusal is final, so the hooks after it do not run."""
        guarding = moment.point == "pre_tool"
        if ctx.mode == "plan" and not guarding:
            return []
        failures = []
        for number, hook in enumerate(self._hooks):
            if moment.suits(hook, has_fired=number in self._fired):
                self._fired.add(number)
                if failure := _failure_of(ctx, hook, _event(ctx, moment)):
                    failures.append(failure)
                    if guarding:
                        break
        return failures


def _event(ctx: Context, moment: Moment) -> Json:
    where = {"conversation": ctx.conversation, "workspace": str(ctx.workspace), "mode": ctx.mode}
    return {"hook": moment.point, **where, "step": moment.step, **moment.details}


def _failure_of(ctx: Context, hook: Json, event: Json) -> str:
    def run(_: Write) -> str:
        finished = run_program(ctx, hook["command"], hook["timeout"] or TIMEOUT, hook["escalate"], json.dumps(event))
        return finished.report(f"The hook {hook['name']}") if finished.failure else ""

    try:
        return ctx.use(Secrets).mask(ctx.through_rules("around_write", run, Write(f"hook {hook['name']}")))
    except ToolError as error:
        return f"The hook {hook['name']} failed. {error}"
