"""A model that edits code and then stops without running anything is reminded, once."""

import os

from infer.core.context import Context
from infer.core.errors import LimitReached
from infer.core.messages import Message, nudge, text_of
from infer.core.rules import Rule, RunCall, RunTurn
from infer.core.tools import Effect, Invocation, Result

CODE = (
    ".bash .c .cc .cjs .clj .cpp .cs .cxx .dart .erl .ex .exs .go .h .hpp .hs .java .jl .js .jsx .kt .lua .m .mjs .ml "
    ".php .pl .py .r .rb .rs .scala .sh .sql .svelte .swift .ts .tsx .vue .zig"
)


class VerifyEdits(Rule):
    def __init__(self) -> None:
        self._unchecked: list[str] = []

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._unchecked = []
        answer = proceed(prompt)
        if not (self._unchecked and _may_remind(ctx)):
            return answer
        files, self._unchecked = ", ".join(dict.fromkeys(self._unchecked)), []
        steps = len(ctx.log.live)
        try:
            reply = proceed(nudge(ctx.prompts("verify-edits", files=files)) | {"verify": True})
        except LimitReached:
            if any(entry["role"] == "tool" for entry in ctx.log.live[steps:]):
                raise
            return answer  # the reminder alone must not turn an answer into a failure
        return reply if text_of(reply).strip() else answer

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        result = proceed(invocation)
        effects, path = invocation.tool.effects, str(invocation.arguments.get("path", ""))
        if Effect.EXECUTES in effects:
            self._unchecked = []
        elif Effect.WRITES in effects and not result.error and os.path.splitext(path)[1].lower() in CODE.split():
            self._unchecked.append(path)
        return result


def _may_remind(ctx: Context) -> bool:
    """Not twice, and not where the command would probably be refused."""
    can_run = "shell" in ctx.tools.kits and ctx.mode != "plan"
    is_settled = any(entry.get("verify") or entry.get("refused") for entry in ctx.log.turn())
    return ctx.settings["agent.verify_edits"] and can_run and not is_settled
