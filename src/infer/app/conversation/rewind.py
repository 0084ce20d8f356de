"""Going back to before one of the user's messages, in place or in a copy. Nothing is deleted."""

import time
from typing import TYPE_CHECKING, NamedTuple

from infer.app.conversation.transcript import one_line
from infer.core.errors import InferError, UsageError
from infer.core.log import Log, is_prompt
from infer.core.messages import Json, note, text_of
from infer.host.conversations.lookup import clock
from infer.host.conversations.store import Store
from infer.host.conversations.summary import title_of

if TYPE_CHECKING:
    from infer.app.agent import Agent

WIDTH = 60


class Prompt(NamedTuple):
    number: int  # what the user calls it, from 1
    entry: int  # its index in the log's entries
    text: str
    time: float

    @property
    def row(self) -> Json:
        return {"n": self.number, "time": clock(self.time), "message": one_line(self.text, WIDTH)}


def prompts_of(log: Log) -> list[Prompt]:
    prompts = [(index, log.entries[index]) for index in log.live_indexes() if is_prompt(log.entries[index])]
    return [
        Prompt(number, index, text_of(entry), entry["time"] if isinstance(entry.get("time"), int | float) else 0)
        for number, (index, entry) in enumerate(prompts, 1)
    ]


def numbered(log: Log, number: str) -> Prompt:
    """The prompt whose number the user typed."""
    prompts = {str(prompt.number): prompt for prompt in prompts_of(log)}
    if number not in prompts:
        remedy = f"Give a number from 1 to {len(prompts)}." if prompts else "The conversation has none."
        raise UsageError(f"There is no message {number}. {remedy}")
    return prompts[number]


def rewind(agent: "Agent", index: int, with_files: bool = False) -> tuple[str, str]:
    """Go back to before the prompt whose `entry` is `index`. Returns its text, and a report for the user."""
    with agent.holding_log():
        ctx = agent.ctx
        if not (prompt := next((each for each in prompts_of(ctx.log) if each.entry == index), None)):
            raise InferError("That message is no longer in the conversation. Choose another.")
        restored = []
        if with_files:
            from infer.host.checkpoints.undo import restore_since

            if not prompt.time:
                raise InferError("That message has no time, so its files are not known. Rewind without them.")
            restored.append(restore_since(ctx, prompt.time, _ancestors(ctx.log)))
        return prompt.text, "\n".join([hide_from(ctx.log, prompt), *restored])


def hide_from(log: Log, prompt: Prompt) -> str:
    log.append(log.rewind_note(prompt.entry))
    return f"Rewound to before message {prompt.number}: {one_line(prompt.text, WIDTH)}"


def take_back(log: Log) -> str:
    """Return to where the latest rewind began. That is a rewind too, so a second call takes it back in turn."""
    rewinds = [index for index, entry in enumerate(log.entries) if entry.get("note") == "rewind"]
    if not rewinds:
        raise UsageError("There is no rewind to take back.")
    log.append(log.rewind_note(rewinds[-1]))
    return "Took the latest rewind back. Files stay as they are."


def fork(store: Store, conversation: str, log: Log, number: str = "") -> str:
    """The id of a new copy of the log: whole, or as it was before the message with that number."""
    entries = log.entries[: numbered(log, number).entry] if number else log.entries
    if not log.entries:
        raise UsageError("There is nothing to fork yet.")
    title, ancestors = f"{title_of(log.entries)[0]} (fork)".strip(), _ancestors(log) | {conversation: time.time()}
    return store.add([*entries, note("title", title, ancestors=ancestors)])


def _ancestors(log: Log) -> dict[str, float]:
    """The conversations that this one is a fork of, each with the time of the fork."""
    lists = (entry["ancestors"] for entry in log.entries if isinstance(entry.get("ancestors"), dict))
    return {name: moment for each in lists for name, moment in each.items() if isinstance(moment, int | float)}
