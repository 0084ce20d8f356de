"""A conversation with calls and results, retold as plain turns. A longer one extends a shorter one's text."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.log import is_prompt
from infer.core.messages import Call, Message, calls_of, images_of, text_of, user
from infer.host.editing.numbering import unnumbered
from infer.host.secrets import Secrets
from infer.rules.code_blocks.blocks import fenced

MAX_REPEATED = 400  # characters from the end of the task


def retold(ctx: Context, messages: list[Message]) -> list[Message]:
    turns, task, prompts = [], "", ctx.prompts
    for is_reply, group in groupby(with_calls(messages), key=lambda pair: _is_reply(pair[0])):
        run = list(group)
        if is_reply:
            turns.append({"role": "assistant", "content": "\n\n".join(_said(reply) for reply, _ in run)})
            continue
        run.sort(key=lambda pair: is_prompt(pair[0]))  # a request is best read after the files that it is about
        parts = [prompts("blocks-verify") if message.get("verify") else _shown(message, call) for message, call in run]
        last = run[-1][0]
        if is_prompt(last):
            task = ctx.use(Secrets).mask(text_of(last))[-MAX_REPEATED:]  # half a secret would not be known
            parts[-1] = prompts("blocks-task", task=parts[-1])
        elif last["role"] == "tool":
            has_failed = any(message.get("error") for message, _ in run)
            parts.append(prompts("blocks-after-failure" if has_failed else "blocks-after-step", task=task))
        images = [url for message, _ in run for url in images_of(message)]
        turns.append(user("\n\n".join(filter(None, parts)), images=images))
    return turns


def with_calls(messages: list[Message]) -> Iterator[tuple[Message, Call | None]]:
    """Each message, and the call that it answers."""
    calls: dict[str, Call] = {}
    for message in messages:
        calls |= {call.id: call for call in calls_of(message)}
        yield message, calls.get(message.get("tool_call_id", ""))


def _is_reply(message: Message) -> bool:
    return message["role"] == "assistant" and not message.get("read_ahead")


def _said(reply: Message) -> str:
    """Calls that another model made are only named."""
    calls = (f"({call.name} {call.raw_arguments})" for call in calls_of(reply))
    return str(reply.get("as_written") or "\n".join([text_of(reply), *calls]).strip())


def _shown(message: Message, call: Call | None) -> str:
    if call and call.name == "read" and not message.get("error"):
        with suppress(ToolError, KeyError):
            return fenced(unnumbered(text_of(message)), call.arguments["path"])
    return text_of(message)
