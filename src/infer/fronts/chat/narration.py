"""From events, and from a saved log, to the transcript's blocks."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from infer.core.events import CallStarted, CommandOutput, Event, Logged, Notice, Retry, Text, Thinking
from infer.core.messages import Call, Message, calls_of, text_of
from infer.fronts.chat.blocks import Block, LiveOutput, Prompt, Remark, Reply, Thought, ToolCall
from infer.fronts.chat.transcript import Transcript

B = TypeVar("B", bound=Block)


class Narration:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._reply: Reply | None = None
        self._thought: Thought | None = None
        self._output: LiveOutput | None = None
        self._calls: dict[str, ToolCall] = {}

    def take(self, event: Event) -> None:
        match event:
            case Text(text):
                self._reply = self._reply or self._add(Reply(is_whole=False))
                self._extend(self._reply, text)
            case Thinking(text):
                self._thought = self._thought or self._add(Thought())
                self._extend(self._thought, text)
            case Retry():
                self._drop_draft()
                self._add(Remark(event.text, "warning", "↻"))
            case Notice(text):
                self._add(Remark(text.replace("`infer undo`", "/undo"), "muted", "·"))
            case CallStarted(call):
                self._calls[call.id] = self._add(ToolCall(call))
            case CommandOutput(text):
                self._drop_output()
                self._output = self._add(LiveOutput(text))
            case Logged(entry):
                self._drop_output()
                self._take_entry(entry)

    def end_turn(self) -> None:
        """What an interrupted reply has said stays in view."""
        self._reply = self._thought = None
        self._drop_output()

    def _take_entry(self, entry: Message) -> None:
        if entry["role"] == "tool":
            block = self._calls.pop(entry["tool_call_id"], None) or self._add(ToolCall(Call("", entry["name"], "")))
            block.result = entry
            self._transcript.touch(block)
        elif entry["role"] == "assistant":
            if self._reply:
                self._reply.text, self._reply.is_whole = text_of(entry), True
                self._transcript.touch(self._reply)
            self.end_turn()
        elif _is_spoken(entry):
            self._add(Prompt(entry))

    def _add(self, block: B) -> B:
        self._transcript.add(block)
        return block

    def _extend(self, block: Block, text: str) -> None:
        block.text += text
        self._transcript.touch(block)

    def _drop_output(self) -> None:
        if self._output:
            self._transcript.drop(self._output)
        self._output = None

    def _drop_draft(self) -> None:
        for block in filter(None, (self._reply, self._thought)):
            self._transcript.drop(block)
        self.end_turn()


def blocks_backwards(entries: Sequence[Message]) -> Iterator[Block]:
    results: dict[str, Message] = {}
    for entry in reversed(entries):
        if entry["role"] == "tool":
            results[entry.get("tool_call_id", "")] = entry
        elif entry["role"] == "assistant":
            for call in reversed(calls_of(entry)):
                block = ToolCall(call)
                block.result = results.pop(call.id, None)
                yield block
            yield from [Reply(text_of(entry))] * bool(text_of(entry).strip())
            yield from [Thought(str(entry.get("reasoning")))] * bool(entry.get("reasoning"))
        elif _is_spoken(entry):
            yield Prompt(entry)
        elif "shown" in entry:
            yield Remark(str(entry["shown"]))
        elif entry.get("note") == "compaction":
            yield Remark("The model sees a summary of what is above.", "muted", "·")


def _is_spoken(entry: Message) -> bool:
    return entry["role"] == "user" and not entry.get("hidden")
