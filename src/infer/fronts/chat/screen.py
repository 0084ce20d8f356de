"""The chat's main screen: it hands what the user types to the worker, and the worker's news to the widgets."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Static

from infer.core.context import Settings
from infer.core.errors import Cancelled, InferError
from infer.core.events import Front, Logged, Progress
from infer.core.messages import Json, text_of
from infer.core.slash import Formatted, Leave
from infer.core.todos import todos_of
from infer.fronts.chat.activity import Activity
from infer.fronts.chat.blocks import Remark, Reply, Welcome
from infer.fronts.chat.composer import Composer
from infer.fronts.chat.keyboard import Keyboard
from infer.fronts.chat.keys import problems_of
from infer.fronts.chat.narration import Narration, blocks_backwards
from infer.fronts.chat.panels import PANELS, panel_commands, show_panel
from infer.fronts.chat.questions import Questions
from infer.fronts.chat.status import StatusBar
from infer.fronts.chat.themes import apply_theme
from infer.fronts.chat.todo_list import TodoList
from infer.fronts.chat.transcript import Transcript
from infer.fronts.chat.worker import Asked, Ended, Job, News, Switched, Worker

if TYPE_CHECKING:
    from infer.app.chat import Chat

FRAME_SECONDS = 0.04
NEXT_MODE = {"standard": "plan", "plan": "auto"}


class ChatScreen(Keyboard):
    AUTO_FOCUS = "Composer"

    class Woken(Message):
        pass

    def __init__(self, settings: Settings, open_chat: Callable[[Front], "Chat"], first: Job) -> None:
        super().__init__()
        self.worker = Worker(partial(self._open_with_panels, open_chat), lambda: self.post_message(self.Woken()))
        self.transcript, self.composer, self.status = Transcript(), Composer(settings, lambda: self.chat), StatusBar()
        self._activity, self._todos = Activity(), TodoList()
        self._narration = Narration(self.transcript)
        self.draft = ""  # what the input begins with
        self._first = first
        self._jobs = 0  # those that have not ended
        self._pressed: dict[str, float] = {}
        self._drawn_at = 0.0
        self._shown: tuple[object, ...] = ()
        self.settings, self.questions = settings, Questions(self)
        self.bind_keys(settings)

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
        yield self.composer.menu
        yield Horizontal(Static("›", id="mark"), self.composer, id="input")
        yield self.status

    def on_mount(self) -> None:
        notices = [apply_theme(self.app, self.settings["chat.theme"]), *problems_of(self.settings)[:3]]
        for notice in filter(None, notices):
            self.say(notice, "warning")
        self.composer.put(self.draft)
        self.do(self._first)
        self.call_after_refresh(self.worker.start)  # its imports would hold up the first frame

    def _open_with_panels(self, open_chat: Callable[[Front], "Chat"], front: Front) -> "Chat":
        chat = open_chat(front)
        chat.add_commands(panel_commands(lambda name: self.call_later(show_panel, name, self)))
        chat.put_in_input = partial(self.call_later, self.composer.put)
        return chat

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
        self._take_news()  # the turn may have ended since the last frame
        self.transcript.anchor()
        name = typed.strip().removeprefix("/")
        if typed.startswith("/") and name in PANELS and self.chat:
            show_panel(name, self)
        elif typed.startswith("/theme "):
            from infer.fronts.chat.panels.theme import choose

            choose(self, name.removeprefix("theme").strip())
        elif self.chat and self.is_busy:
            self.run_worker(self._steer(self.chat, typed))
        else:
            self.do(lambda chat: _submit(chat, typed))

    async def _steer(self, chat: "Chat", typed: str) -> None:
        try:
            was_taken = await asyncio.to_thread(chat.steer, typed)  # a mention may take a while to fetch
        except InferError as error:
            return self.say(str(error), "bad", "✗")
        if was_taken and (self.is_busy or not chat.ctx.inbox):
            self.status.show(chat.ctx, self.is_busy)
            return self.say(f"For the next step: {typed.strip()}", "muted", "›")
        self._take_back_steering()
        if not was_taken and self.is_busy:
            self.say(f"When this ends: {typed.strip()}", "muted", "›")
        return None if was_taken else self.do(lambda chat: _submit(chat, typed))

    def action_interrupt(self) -> None:
        if self.composer.menu.close():
            self.forget_sequence()
        elif self.is_busy:
            self.worker.interrupt()
            self.forget_sequence()

    def action_go_back(self) -> None:
        if self.is_busy:
            self.worker.interrupt()
        else:
            self.action_submit("/rewind")

    def action_show_keys(self) -> None:
        self.transcript.anchor()
        show_panel("keys", self)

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
            self.status.show(self.chat.ctx, self.is_busy)

    def action_unfold(self, kind: str) -> None:
        self.transcript.unfold(kind)

    def action_toggle_todos(self) -> None:
        self._todos.toggle_class("dismissed")

    def action_scroll(self, pages: int) -> None:
        preview = next(iter(self.query(".preview")), None)
        target = preview if preview and preview.max_scroll_y else self.transcript
        target.scroll_relative(y=pages * max(target.size.height - 2, 1), animate=False)

    def on_chat_screen_woken(self) -> None:
        # Textual drops a timer that is overdue before it has started, and then nothing would wake the screen again.
        delay = self._drawn_at + FRAME_SECONDS - time.monotonic()
        asyncio.get_running_loop().call_later(delay, self.call_next, self._take_news)

    def _take_news(self) -> None:
        self.worker.is_awake = False
        for _ in range(len(self.worker.news)):
            self._take(self.worker.news.popleft())
        self.transcript.update_lines()
        self._drawn_at = time.monotonic()

    def _take(self, news: News) -> None:
        match news:
            case Asked():
                self.questions.ask(news)
            case Ended(outcome):
                self._end(outcome)
            case Progress():
                self._activity.detail = news.text
            case Switched(entries):
                self._show_conversation(entries)
            case _:
                self._narration.take(news)
        if isinstance(news, Logged | Ended | Switched) and self.chat:
            self.status.show(self.chat.ctx, self.is_busy)
            if not isinstance(news, Logged) or "todos" in news.message:
                self._todos.show(todos_of(self.chat.ctx.log))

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
            self._show_conversation(self.chat.ctx.log.live[:])
        if isinstance(outcome, Formatted):
            self.transcript.add(Reply(outcome))
        elif outcome and isinstance(outcome, str):
            self.say(outcome)
        self._take_back_steering()

    def _take_back_steering(self) -> None:
        """A message that the turn ended without reading goes back to the input."""
        if self.chat and not self.is_busy:
            for message in [each for each in reversed(self.chat.ctx.inbox) if each.get("steer")]:
                self.chat.ctx.inbox.remove(message)
                self.composer.put(text_of(message))

    def _show_conversation(self, entries: list[Json]) -> None:
        if self.chat:
            ctx, said_while_opening = self.chat.ctx, [] if self._shown else self.transcript.blocks
            self._shown = _rewinds(self.chat)
            self.transcript.begin(chain(said_while_opening[::-1], blocks_backwards(entries), [Welcome(ctx)]))

    def _is_second_press(self, key: str, within: float) -> bool:
        before, self._pressed[key] = self._pressed.get(key, 0), time.monotonic()
        return self._pressed[key] - before < within


def _submit(chat: "Chat", typed: str) -> str:
    from infer.app.conversation.titles import name_in_background

    output = chat.submit(typed)
    name_in_background(chat.agent)
    return output


def _rewinds(chat: "Chat") -> tuple[object, ...]:
    """Differs when what is on screen no longer leads to the conversation's end."""
    log = chat.ctx.log
    return log, len(log.entries) - len(log.live)
