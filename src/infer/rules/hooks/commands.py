"""Hooks run files that the model can write, so they are confined and checkpointed as its own commands are."""

import json

from infer.core.context import Context
from infer.core.messages import Call, Json
from infer.core.tools import Effect, Invocation, Result, Tool
from infer.host.sandbox.programs import run_program
from infer.host.secrets import Secrets
from infer.rules.checkpoint import Checkpoint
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
                if failure := _checkpointed(ctx, hook, _event(ctx, moment)):
                    failures.append(failure)
                    if guarding:
                        break
        return failures


def _event(ctx: Context, moment: Moment) -> Json:
    where = {"conversation": ctx.conversation, "workspace": str(ctx.workspace), "mode": ctx.mode}
    return {"hook": moment.point, **where, "step": moment.step, **moment.details}


def _checkpointed(ctx: Context, hook: Json, event: Json) -> str:
    """To the checkpoint rule, a hook is a call of a tool that executes."""

    def run(*_: object) -> Result:
        finished = run_program(ctx, hook["command"], hook["timeout"] or TIMEOUT, hook["escalate"], json.dumps(event))
        return Result(finished.report(f"The hook {hook['name']}") if finished.failure else "")

    tool = Tool(f"hook {hook['name']}", "", {}, Effect.EXECUTES, run)
    checkpoint = next(rule for rule in ctx.rules if isinstance(rule, Checkpoint))
    result = checkpoint.around_call(ctx, Invocation(Call("", tool.name, ""), tool, {}), run)
    return ctx.use(Secrets).mask(result.text)
