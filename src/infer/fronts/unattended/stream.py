"""For a program: one JSON object a line on stdout. docs/agent.md lists them."""

import json
import sys
import time

from infer.core.context import Context
from infer.core.events import Event, Logged, Notice, Retry
from infer.core.messages import Json, Message, calls_of, images_of, text_of
from infer.core.usage import Totals, totals
from infer.fronts.describing import describe_call
from infer.fronts.unattended import Unattended


class Stream(Unattended):
    def begin(self, ctx: Context) -> None:
        super().begin(ctx)
        emit(type="info", message="Starting the agent", session_id=self.conversation, model=self.model)

    def show(self, event: Event) -> None:
        super().show(event)
        match event:
            case Logged(entry) if _is_shown(entry):
                emit(**_message(entry))
            case Notice(text):
                emit(type="info", message=text)
            case Retry(reason):
                emit(type="warning", message=reason)

    def end(self, spent: Totals, failure: str) -> None:
        if failure:
            emit(type="agent_error", message=failure)
        amounts = {"input": spent.input_cost, "output": spent.output_cost, "total": spent.cost or 0.0}
        cost = {part: None if spent.unpriced else round(amount, 10) for part, amount in amounts.items()}
        emit(
            type="session_stats",
            message="Session complete",
            session_id=self.conversation,
            model=self.model,
            **_tokens(spent),
            requests=spent.requests,
            cost=cost | {"currency": self.currency},
        )


def emit(**fields: object) -> None:
    """In ASCII, which no terminal obeys, and in one write, since several threads may be at it."""
    seconds, milliseconds = divmod(time.time_ns() // 10**6, 1000)
    timestamp = time.strftime(f"%Y-%m-%dT%H:%M:%S.{milliseconds:03}Z", time.gmtime(seconds))
    sys.stdout.write(json.dumps(fields | {"timestamp": timestamp}, separators=(",", ":")) + "\n")
    sys.stdout.flush()


def _is_shown(entry: Message) -> bool:
    if entry["role"] == "assistant":
        return bool(text_of(entry).strip() or entry.get("tool_calls"))
    return entry["role"] != "system" and not entry.get("hidden")


def _message(entry: Message) -> Json:
    optional = {
        **{key: entry.get(key) for key in ("tool_calls", "tool_call_id", "name", "error", "refused")},
        "reasoning_content": entry.get("reasoning"),
        "tools": [describe_call(call) for call in calls_of(entry)],
        "token_usage": entry.get("usage") and _tokens(totals([entry])),
        "images": [_image(url) for url in images_of(entry)],
    }
    return {"role": entry["role"], "content": text_of(entry)} | {key: value for key, value in optional.items() if value}


def _tokens(spent: Totals) -> Json:
    return {
        "prompt_tokens": spent.input,
        "completion_tokens": spent.output,
        "total_tokens": spent.input + spent.output,
        "cached_tokens": spent.cached,
    }


def _image(url: str) -> Json:
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return {"mime_type": kind, "data": data}
