"""The chat's main screen: it hands what the user types to the worker, and the worker's news to the widgets."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Static

from infer.core.context import Settings
from infer.core.errors import Cancelled
from infer.core.events import Approval, Front, Logged
from infer.core.messages import text_of
from infer.core.slash import Leave
from infer.core.todos import checklist, todos_of
from infer.fronts.chat.activity import Activity
from infer.fronts.chat.blocks import Remark
from infer.fronts.chat.composer import Composer
from infer.fronts.chat.keys import actions_for
from infer.fronts.chat.narration import Narration, blocks_backwards
from infer.fronts.chat.panels import PANELS, show_panel
from infer.fronts.chat.status import StatusBar
from infer.fronts.chat.transcript import Transcript
from infer.fronts.chat.worker import Asked, Ended, Job, News, Switched, Worker
from infer.host.terminal import harmless

if TYPE_CHECKING:
    from infer.app.chat import Chat

FRAME_SECONDS = 0.04
DOUBLE_PRESS_SECONDS = 0.6
NEXT_MODE = {"standard": "plan", "plan": "auto"}


class ChatScreen(Screen[None]):
    AUTO_FOCUS = "Composer"

    class Woken(Message):
        pass

    def __init__(self, settings: Settings, open_chat: Callable[[Front], "Chat"], first: Job) -> None:
        super().__init__()
        self.worker = Worker(open_chat, lambda: self.post_message(self.Woken()))
        self.transcript, self.composer, self.status = Transcript(), Composer(), StatusBar()
        self._activity, self._todos = Activity(), Static(id="todos")
        self._narration = Narration(self.transcript)
        self._first = first
        self._jobs = 0  # those that have not ended
        self._pressed: dict[str, float] = {}
        self._shown: tuple[object, ...] = ()
        for action in actions_for(settings).values():
            self._bindings.bind(",".join(action.keys), action.action, action.description, priority=True)

    @property
    def chat(self) -> "Chat | None":
        return self.worker.chat

    @property
    def is_busy(self) -> bool:
        return self._jobs > 0

    def compose(self) -> ComposeResult:
        yield self.transcript
        yield self._todos
        yield self._activity
        yield Horizontal(Static("›", id="mark"), self.composer, id="input")
        yield self.status

    def on_mount(self) -> None:
        self.do(self._first)
        self.call_after_refresh(self.worker.start)  # its imports would hold up the first frame

    def do(self, job: Job) -> None:
        """Run a job on the worker. Text that it returns, or an error that it raises, is shown."""
        self._jobs += 1
        self._activity.begin()
        self.worker.do(job)

    def say(self, text: str, style: str = "", mark: str = "") -> None:
        self.transcript.add(Remark(text, style, mark))
        self.transcript.update_lines()

    def on_composer_submitted(self, message: Composer.Submitted) -> None:
        self.action_submit(message.text)

    def action_submit(self, typed: str) -> None:
        self.transcript.anchor()
        name = typed.strip().removeprefix("/")
        if typed.startswith("/") and name in PANELS and self.chat:
            show_panel(name, self)
        elif self.chat and self.is_busy and not typed.startswith(("/", "!")):
            self.run_worker(lambda chat=self.chat: chat.steer(typed), thread=True)
            self.say(f"For the next step: {typed.strip()}", "muted", "›")
        else:
            self.do(lambda chat: _submit(chat, typed))

    def action_interrupt(self) -> None:
        if self.is_busy:
            self.worker.interrupt()
        elif self._is_second_press("escape") and "rewind" in PANELS:
            self.action_submit("/rewind")

    def action_stop_or_leave(self) -> None:
        if selected := self.get_selected_text() or self.composer.selected_text:
            self.app.copy_to_clipboard(selected)
            self.clear_selection()
        elif self._is_second_press("ctrl+c", within=2):
            self.app.exit()
        elif self.is_busy:
            self.worker.interrupt()
        else:
            self.composer.clear()
            self._activity.end("Press Ctrl-C again to leave.")
            self.set_timer(2, lambda: None if self.is_busy else self._activity.end())

    def action_cycle_mode(self) -> None:
        if self.chat:
            self.chat.ctx.mode = NEXT_MODE.get(self.chat.ctx.mode, "standard")
            self.status.show(self.chat.ctx)

    def action_unfold(self, kind: str) -> None:
        self.transcript.unfold(kind)

    def action_toggle_todos(self) -> None:
        self._todos.toggle_class("dismissed")

    def action_scroll(self, pages: int) -> None:
        preview = next(iter(self.query(".preview")), None)
        target = preview if preview and preview.max_scroll_y else self.transcript
        target.scroll_relative(y=pages * max(target.size.height - 2, 1), animate=False)

    def on_chat_screen_woken(self) -> None:
        self.set_timer(FRAME_SECONDS if self.is_busy and len(self.worker.news) < 2 else 0.001, self._take_news)

    def _take_news(self) -> None:
        self.worker.is_awake = False
        for _ in range(len(self.worker.news)):
            self._take(self.worker.news.popleft())
        self.transcript.update_lines()

    def _take(self, news: News) -> None:
        match news:
            case Asked():
                self._ask(news)
            case Ended(outcome):
                self._end(outcome)
            case Switched():
                self._show_conversation()
            case _:
                self._narration.take(news)
        if isinstance(news, Logged | Ended | Switched) and self.chat:
            self.status.show(self.chat.ctx)
            todos = todos_of(self.chat.ctx.log)
            self._todos.update(Text(harmless(checklist(todos))))
            self._todos.set_class(any(todo["status"] != "completed" for todo in todos), "open")

    def _ask(self, asked: Asked) -> None:
        from infer.fronts.chat.questions import ApprovalPanel

        def answer(value: Any) -> None:
            if not asked.answer.done():
                asked.answer.set_result(value)

        assert isinstance(asked.what, Approval)
        panel = ApprovalPanel(asked.what, self.transcript.canvas, answer)
        self.mount(panel, before=self._activity)
        self.call_after_refresh(panel.focus)
        asked.answer.add_done_callback(lambda _: self.call_later(lambda: (panel.remove(), self.composer.focus())))

    def _end(self, outcome: object) -> None:
        self._jobs -= 1
        self._narration.end_turn()
        if not self.is_busy:
            self._activity.end()
        if isinstance(outcome, Leave):
            self.app.exit()
        elif isinstance(outcome, Cancelled):
            self.say("Interrupted.", "warning", "■")
        elif isinstance(outcome, Exception):
            self.say(str(outcome), "bad", "✗")
        if self.chat and _rewinds(self.chat) != self._shown:
            self._show_conversation()
        if outcome and isinstance(outcome, str):
            self.say(outcome)
        self._take_back_steering()

    def _take_back_steering(self) -> None:
        """A message that the turn ended without reading goes back to the input."""
        inbox = self.chat.ctx.inbox if self.chat and not self.is_busy else None
        for message in [each for each in reversed(inbox or ()) if each.get("steer")]:
            inbox.remove(message)  # type: ignore[union-attr]
            self.composer.put(text_of(message))

    def _show_conversation(self) -> None:
        if self.chat:
            self._shown = _rewinds(self.chat)
            notices = (
                []
                if self.transcript.blocks[:1] and not isinstance(self.transcript.blocks[0], Remark)
                else self.transcript.blocks
            )
            self.transcript.begin(blocks_backwards(self.chat.ctx.log.live[:]))
            self.transcript.blocks += notices

    def _is_second_press(self, key: str, within: float = DOUBLE_PRESS_SECONDS) -> bool:
        before, self._pressed[key] = self._pressed.get(key, 0), time.monotonic()
        return self._pressed[key] - before < within


def _submit(chat: "Chat", typed: str) -> str:
    from infer.app.titles import name_in_background

    output = chat.submit(typed)
    name_in_background(chat.agent)
    return output


def _rewinds(chat: "Chat") -> tuple[object, ...]:
    """Differs when what is on screen no longer leads to the conversation's end."""
    log = chat.ctx.log
    return log, len(log.entries) - len(log.live)
