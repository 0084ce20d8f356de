"""The loop's events as session updates, and its questions as requests."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from acp import schema

from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.events import Approval, CallStarted, Decision, Event, Logged, Notice, Question, Retry, Text, Thinking
from infer.core.log import Log
from infer.core.messages import Call, Message, calls_of, images_of, text_of
from infer.core.todos import todos_of
from infer.fronts.acp import asking, calls
from infer.fronts.acp.editor import Editor
from infer.fronts.describing import option_text
from infer.fronts.lines.streaming import Streaming


class EditorFront:
    def __init__(self, editor: Editor, workspace: Path) -> None:
        self.ctx: Context | None = None  # None until the chat is open
        self.mode = ""  # as the editor knows it
        self._editor, self._workspace = editor, workspace
        self._running: dict[str, schema.ToolCallStart] = {}  # by the model's id for the call
        self._early: list[Notice] | None = []  # held until the first prompt, when there is a place to show them
        self._reply = Streaming(self._write, lambda: self.say("*The reply was cut off, and differs from here on.*"))
        self._is_mid_text = False

    @contextmanager
    def turn(self, stop: Cancel) -> Iterator[None]:
        stop.check()
        early, self._early = self._early or [], None
        self._editor.stop, self._is_mid_text = stop, False
        for notice in early:
            self.show(notice)
        try:
            yield
        finally:
            self._editor.stop = Cancel()
            self._reply.end()

    def show(self, event: Event) -> None:
        if self.ctx and self._editor.stop.is_set:
            self.ctx.cancel.set()  # a turn clears it on starting, which would lose a cancel that came just before
        match event:
            case Text(text):
                self._reply.add(text)
            case Thinking(text):
                self._editor.update(schema.AgentThoughtChunk(content=calls.words(text)))
            case Retry():
                self._reply.start_again()
                self.show(Thinking(f"\n\n{event.text}\n\n"))
            case Notice() if self._early is not None:
                self._early.append(event)
            case Notice(text):
                self.say(f"> {text}")
            case CallStarted(call):
                self._start(call, calls.preview_of(self.ctx, call) if self.ctx else "")
            case Logged({"role": "assistant"}):
                self._reply.end()
            case Logged({"role": "tool"} as result):
                self._finish(result)
                if self.ctx:
                    self.show_state(self.ctx.log)

    def show_state(self, log: Log) -> None:
        entries = [schema.PlanEntry(priority="medium", **todo) for todo in todos_of(log)]
        self._editor.update_if_changed(schema.AgentPlanUpdate(entries=entries))
        if self.ctx and self.ctx.mode != self.mode:
            self.mode = self.ctx.mode
            self._editor.update(schema.CurrentModeUpdate(current_mode_id=self.mode))

    def say(self, text: str) -> None:
        """A paragraph of infer's own."""
        if text:
            self._write("\n\n" * self._is_mid_text + f"{text}\n\n")

    def replay(self, log: Log) -> None:
        for entry in log.live:
            if entry["role"] == "user" and not entry.get("hidden"):
                for block in calls.blocks_of(text_of(entry), images_of(entry)):
                    self._editor.update(schema.UserMessageChunk(content=block))
            elif entry["role"] == "assistant":
                self._replay_reply(entry)
            elif entry["role"] == "tool":
                self._finish(entry)
        self.show_state(log)

    def approve(self, approval: Approval) -> Decision | None:
        if self._early is not None:
            return None
        running = self._running.get(approval.call.id) if approval.call else None
        return asking.approve(self._editor, approval, running, self._workspace)

    def ask(self, question: Question) -> str | None:
        if self._editor.has_forms:
            return asking.by_form(self._editor, question)
        if question.options and not question.multiple and (label := asking.by_buttons(self._editor, question)):
            return label
        self.say("\n- ".join([question.text, *map(option_text, question.options)]))
        return self.ctx.prompts("answer-later") if self.ctx else None

    def _write(self, text: str) -> None:
        self._is_mid_text = not text.endswith("\n\n")
        self._editor.update(schema.AgentMessageChunk(content=calls.words(text)))

    def _replay_reply(self, reply: Message) -> None:
        if reply.get("reasoning"):
            self.show(Thinking(reply["reasoning"]))
        if text := text_of(reply):
            self._write(text)
        for call in calls_of(reply):
            self._start(call, "")

    def _start(self, call: Call, preview: str) -> None:
        self._running[call.id] = started = calls.started(call, preview, self._workspace)
        self._is_mid_text = False
        self._editor.update(started)

    def _finish(self, result: Message) -> None:
        if started := self._running.pop(result.get("tool_call_id", ""), None):
            self._editor.update(calls.finished(started, result))
