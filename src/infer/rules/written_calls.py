"""Some models write a call as text, where their server does not recognise it. It is taken for the call."""

import json
import re

from infer.core.context import Context
from infer.core.messages import Call, Message, text_of
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest

SIGNS = ('"arguments"', '"parameters"', "<function=")
OPENING = r"<tool_call>|<function=|\[TOOL_CALLS\]"
WRAPPING = r"(?:\s|[\[\],]|</?tool_call>|TOOL_CALLS|```(?:json)?)*"
XML_CALL = r"(?s)<function=([\w.-]+)>(.*?)</function>"
XML_ARGUMENT = r"(?s)<parameter=(\w+)>\n?(.*?)\n?</parameter>"


class WrittenCalls(Rule):
    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        reply = proceed(request)
        if "tool_calls" in reply or request.schema or not _has_sign(reply):
            return reply
        if any(_has_sign(message) for message in request.messages if message["role"] != "assistant"):
            return reply  # it may be quoting what it was given
        words, calls = split_calls(text_of(reply))
        if not calls or not {call.name for call in calls} <= {tool.name for tool in request.tools}:
            return reply
        return reply | {"content": words, "tool_calls": [call.as_json() for call in calls]}


def split_calls(text: str) -> tuple[str, list[Call]]:
    """The words before the calls, and the calls. They must end the reply, and bare JSON must be all of it."""
    opening = re.search(OPENING, text)
    words = text[: opening.start()] if opening else ""
    if words.count("`") % 2:
        return text, []
    at, calls, wrapping = len(words), [], re.compile(WRAPPING)
    while (gap := wrapping.match(text, at)) and gap.end() < len(text):
        try:
            call, at = _call_at(text, gap.end())
        except (ValueError, LookupError, TypeError, RecursionError):
            return text, []
        calls.append(call)
    return words.rstrip(), calls


def _call_at(text: str, start: int) -> tuple[Call, int]:
    if xml := re.compile(XML_CALL).match(text, start):
        return Call.of(xml[1], **dict(re.findall(XML_ARGUMENT, xml[2]))), xml.end()
    written, end = json.JSONDecoder(strict=False).raw_decode(text, start)
    arguments = written["arguments" if "arguments" in written else "parameters"]
    return Call.of(str(written["name"]), **(json.loads(arguments) if isinstance(arguments, str) else arguments)), end


def _has_sign(message: Message) -> bool:
    text = text_of(message)
    return any(sign in text for sign in SIGNS)
