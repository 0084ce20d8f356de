"""Secret values are masked in all that goes to the model."""

from infer.core.context import Context
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.rules import Rule, RunCall, SendRequest
from infer.core.tools import Invocation, Result
from infer.host.secrets import Secrets


class MaskSecrets(Rule):
    def __init__(self) -> None:
        self._sent: dict[int, tuple[Message, Message]] = {}
        """By `id`: each message of the last request, which keeps that id its own, and the form it was sent in."""

    def around_call(self, ctx: Context, invocation: Invocation, proceed: RunCall) -> Result:
        secrets = ctx.use(Secrets)
        secrets.refresh(" ".join(map(str, invocation.arguments.values())))  # the call may move the file it prints
        result = proceed(invocation)
        secrets.refresh(result.text)
        return result._replace(text=secrets.mask(result.text))

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        secrets = ctx.use(Secrets)
        pairs = [self._sent.get(id(message)) or (message, _masked(message, secrets)) for message in request.messages]
        if not request.aside:
            self._sent = {id(pair[0]): pair for pair in pairs}
        return proceed(request._replace(system=secrets.mask(request.system), messages=[sent for _, sent in pairs]))


def _masked(message: Message, secrets: Secrets) -> Message:
    content = message.get("content")
    if message["role"] == "assistant" or not content:  # providers sign replies, and want them back unchanged
        return message
    if message["role"] == "user":
        secrets.refresh()
    if isinstance(content, str):
        return message | {"content": secrets.mask(content)}
    parts = [part | {"text": secrets.mask(part["text"])} if "text" in part else part for part in content]
    return message | {"content": parts}
