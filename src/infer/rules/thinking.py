"""How hard the model reasons: as the settings say, unless the prompt began with /think or /nothink."""

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunTurn, SendRequest


class ThinkingLevel(Rule):
    def __init__(self) -> None:
        self._of_turn = ""

    def around_turn(self, ctx: Context, prompt: Message, proceed: RunTurn) -> Message:
        self._of_turn = prompt.get("thinking") or ctx.settings["agent.thinking"]
        return proceed(prompt)

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        return proceed(request if request.aside else request._replace(thinking=self._of_turn))
