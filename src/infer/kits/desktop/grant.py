"""The one question that covers the desktop for a conversation. The answer is kept in memory alone."""

import threading
from typing import NoReturn

from infer.core.context import Context
from infer.core.errors import Cancelled
from infer.core.events import Approval
from infer.core.messages import Call, Message
from infer.core.rules import Rule, RunCall, RunTurn
from infer.core.tools import Effect, Invocation, Result
from infer.host.tools.approvals import ask_leave, is_granted_by_name
from infer.kits.desktop.stop import latest_stop

KIT = "desktop"
QUESTION = "Let the agent see your screen and use your mouse and keyboard for the rest of this conversation?"
TERMS = (
    "It can do whatever you can do at this desktop, outside the sandbox. Screenshots go to the model.\n"
    "To stop it: Esc or Ctrl-C here, `infer desktop stop`, or the pointer in a screen corner (not on Wayland)."
)
REMEDY = f"To allow it, pass --allow-tool {KIT}"
GRANTED = Effect.ACTS | Effect.SENDS


class AskOnce(Rule):
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._is_granted = self._in_turn = False
        self._seen_stop = latest_stop(ctx.settings)
        self._asking = threading.Lock()

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._take_stop()
        self._in_turn = True
        try:
            return proceed(prompt)
        except (Cancelled, KeyboardInterrupt):
            self._is_granted = False
            raise
        finally:
            self._in_turn = False

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        call, tool, _ = invocation
        if KIT not in ctx.tools.kits or tool.name not in ctx.tools.kits[KIT].tools:
            return proceed(invocation)
        if any(entry.get("delegated") for entry in ctx.log.live):
            return Result("Only the main conversation may use the desktop, not a subagent.", error=True)
        if ctx.mode == "plan" and tool.effects & Effect.ACTS:
            return proceed(invocation)  # to be denied, without a question first
        with self._asking:
            if not self._in_turn:
                self._take_stop()
            self.check()
            if not self._covers(tool.name) and (refusal := self._ask(call)):
                return refusal
        # The permission rule comes next. It sees only the effects that the grant does not answer for.
        left = tool.effects if ctx.mode == "plan" else tool.effects & ~GRANTED
        return proceed(invocation._replace(tool=tool._replace(effects=left)))

    def check(self) -> None:
        """Ends the turn if the user has asked for that."""
        self._ctx.cancel.check()
        if self._take_stop():
            self.stop("`infer desktop stop` was run")

    def stop(self, cause: str) -> NoReturn:
        self._is_granted = False
        self._ctx.notify(f"Stopped computer use: {cause}.")
        self._ctx.cancel.set()
        raise Cancelled

    def _take_stop(self) -> bool:
        seen, self._seen_stop = self._seen_stop, latest_stop(self._ctx.settings)
        self._is_granted &= seen == self._seen_stop
        return seen != self._seen_stop

    def _covers(self, name: str) -> bool:
        settings = self._ctx.settings
        is_named = KIT in settings["tools.safety.allow_tools"] or is_granted_by_name(settings, name)
        return self._is_granted or is_named or self._ctx.mode == "yolo"

    def _ask(self, call: Call) -> Result | None:
        """The refusal, if there is one."""
        approval = Approval(QUESTION, call, TERMS, "danger")
        if isinstance(answer := ask_leave(self._ctx, approval, f"`{call.name}` uses your desktop", REMEDY), Result):
            return answer
        self._is_granted = self._in_turn  # a tool that the user runs by hand is approved without being shown
        return None
