"""What the user runs by hand: `!command`, `!!tool` and `infer tools execute`."""

import ast
import json
import os
import re

from infer.app.agent import Agent
from infer.core.context import Context
from infer.core.errors import ToolError, UsageError
from infer.core.events import Approval, CallStarted, Decision, Event, Front, Question
from infer.core.folds import sources_of
from infer.core.log import interrupted
from infer.core.loop import run_call
from infer.core.messages import Call, user
from infer.core.tools import Invocation, Result
from infer.host.sandbox.shell import FULL
from infer.host.tools.names import in_our_words
from infer.host.users import unnamed_hint
from infer.kits.shell import bash
from infer.kits.shell.running import LONGEST_TIMEOUT
from infer.rules.permission.steps import step_needed
from infer.rules.secrets import MaskSecrets

TOOL_USAGE = """Write !!tool(name="value") or !!tool {"name": "value"}. /tools lists the tools."""
JSON_WORDS = {"true": True, "false": False, "null": None}


class Consenting:
    """A front that says yes to one call. As anywhere, a plain yes does not lift the sandbox."""

    def __init__(self, ctx: Context, call: Call) -> None:
        self._ctx, self._call = ctx, call
        self._front: Front = ctx.front

    def show(self, event: Event) -> None:
        if not (isinstance(event, CallStarted) and event.call == self._call):  # no result will be logged for it
            self._front.show(event)

    def approve(self, approval: Approval) -> Decision | None:
        if approval.call and approval.call.id == self._call.id and not self._leaves_sandbox():
            return Decision(approved=True)
        return self._front.approve(approval)

    def ask(self, question: Question) -> str | None:
        return self._front.ask(question)

    def _leaves_sandbox(self) -> bool:
        call = self._call
        return call.name == bash.name and bool(
            step_needed(self._ctx, Invocation(call, bash, bash.check(call.arguments, bash.parameters)))
        )


def run_directly(agent: Agent, typed: str) -> str:
    """The line and its output, which the model reads with the next prompt."""
    ctx = agent.ctx
    with agent.holding_log():
        for call in list(ctx.log.unanswered):
            ctx.record(interrupted(call))
        result = run_tool(ctx, *_parse(typed[2:])) if typed.startswith("!!") else _run_command(ctx, typed[1:].strip())
        logged = result.as_message(Call("", "", ""))
        text = ctx.prompts("run-by-user", line=typed, output=result.text)
        shown = f"{typed}\n{result.text}"
        ctx.record(user(text, hidden=True, shown=shown, images=logged.get("images"), outside=sources_of(logged)))
    return shown


def run_tool(ctx: Context, name: str, json_text: str) -> Result:
    """As if the user had approved it. The sandbox and deny rules hold."""
    ours, arguments = in_our_words(ctx.tools, name, Call("", name, json_text).arguments)
    if not ctx.tools.may_have(ours):
        remedy = f"See `infer tools list`. {unnamed_hint(ctx.settings)}".rstrip()
        raise ToolError(f"There is no tool {name}, or it is switched off. {remedy}")
    call = Call(f"by-hand-{os.urandom(6).hex()}", ours, json.dumps(arguments, ensure_ascii=False))
    front, ctx.front = ctx.front, Consenting(ctx, call)
    try:
        return run_call(ctx, call)
    finally:
        ctx.front = front


def _run_command(ctx: Context, command: str) -> Result:
    if not command:
        raise UsageError("Put a shell command after the !, as in !git status.")
    arguments = {"command": command, "timeout": LONGEST_TIMEOUT, "escalate": FULL}
    invocation = Invocation(Call("", bash.name, json.dumps(arguments)), bash, arguments)
    return MaskSecrets().around_call(ctx, invocation, lambda _: bash.run(ctx, arguments))


def _parse(text: str) -> tuple[str, str]:
    """A tool's name, and its arguments as JSON."""
    try:
        match re.split(r"([\w.:-]+)\s*", text.strip(), maxsplit=1):
            case ["", name, rest] if rest.startswith("("):
                return name, json.dumps(_keywords(rest))
            case ["", name, rest]:
                return name, json.dumps(Call("", name, rest).arguments)
    except (ToolError, SyntaxError, ValueError, TypeError, MemoryError, RecursionError):  # the last two: deep nesting
        pass
    raise UsageError(TOOL_USAGE)


def _keywords(bracketed: str) -> dict[str | None, object]:
    match ast.parse(f"tool{bracketed}", mode="eval").body:
        case ast.Call(func=ast.Name(), args=[], keywords=keywords):
            return {each.arg: _value(each.value) for each in keywords}
    raise ValueError(bracketed)


def _value(node: ast.expr) -> object:
    return JSON_WORDS[node.id] if isinstance(node, ast.Name) and node.id in JSON_WORDS else ast.literal_eval(node)
