"""Shows what the agent asks, and tells the keys that answer it from those that were meant for the input."""

from collections import deque
from typing import TYPE_CHECKING, Any

from textual import events
from textual.timer import Timer

from infer.core.events import Approval, Decision
from infer.fronts.chat.worker import Asked

if TYPE_CHECKING:
    from infer.fronts.chat.asking.panel import Deed, Panel
    from infer.fronts.chat.screen import ChatScreen

NOTICE_SECONDS = 0.3  # nobody has read a panel sooner
PAUSE_SECONDS = 0.9  # typing is over after a pause this long
WORD_SECONDS = 0.25  # a letter that another follows this soon began a word


class Questions:
    """One panel at a time, on whichever screen is on top."""

    def __init__(self, screen: "ChatScreen") -> None:
        self._screen = screen
        self._waiting: deque[Asked] = deque()
        self._panel: Panel | None = None
        self._deaf: Timer | None = None  # while it runs, keys are the input's
        self._held: tuple[events.Key, Timer, Deed] | None = None

    @property
    def is_listening(self) -> bool:
        return bool(self._panel and self._panel.is_listening)

    def ask(self, asked: Asked) -> None:
        self._waiting.append(asked)
        asked.answer.add_done_callback(lambda _: self._screen.app.call_later(self._drop, asked))
        if len(self._waiting) == 1:
            self._screen.app.screen_change_signal.subscribe(self._screen, lambda _: self._show())
            self._show()

    def sift(self, event: events.Event) -> list[events.Event]:
        """Sees each event first, and returns those that are to go their usual way."""
        panel = self._panel
        if not (panel and isinstance(event, events.Key | events.Paste)) or event.is_forwarded:
            return [event]
        key = event.key if isinstance(event, events.Key) else ""
        if key in ("pageup", "pagedown") and panel.preview.max_scroll_y:
            (panel.preview.scroll_page_up if key == "pageup" else panel.preview.scroll_page_down)(animate=False)
        elif panel.field.display and key != "ctrl+c":
            panel.field._forward_event(event)  # past the screen's own keys
        elif key == "escape":
            self._stop()
        elif key == "enter" and self._held:
            self._act()
        elif self._held or not (isinstance(event, events.Key) and self._take(panel, event)):
            typed: list[events.Event] = [*self._release(), event]
            if not panel.is_listening or typed[1:] or not isinstance(event, events.Key) or event.is_printable:
                self._deafen(panel, PAUSE_SECONDS)
            return typed
        return []

    def _take(self, panel: "Panel", key: events.Key) -> bool:
        if not (self.is_listening and (deed := panel.deed_for(key, bool(self._screen.composer.text)))):
            return False
        if panel.is_final(key):
            self._held = key, self._screen.app.set_timer(WORD_SECONDS, self._act), deed
        else:
            deed()
        return True

    def _act(self) -> None:
        if held := self._held:
            self._release()
            held[2]()

    def _release(self) -> list[events.Key]:
        held, self._held = self._held, None
        if held:
            held[1].stop()
        return [held[0]] if held else []

    def _deafen(self, panel: "Panel", seconds: float) -> None:
        if self._deaf:
            self._deaf.stop()
        self._deaf = panel.set_timer(seconds, lambda: panel.listen(True))
        panel.listen(False)

    def _stop(self) -> None:
        asked, chat = self._waiting[0], self._screen.chat
        if chat and self._screen.is_busy:
            chat.ctx.cancel.set()
        if isinstance(asked.what, Approval):
            _answer(asked, Decision(False))
        asked.answer.cancel()

    def _drop(self, asked: Asked) -> None:
        was_shown = self._waiting[0] is asked
        self._waiting.remove(asked)
        if not self._waiting:
            self._screen.app.screen_change_signal.unsubscribe(self._screen)
        if was_shown:
            self._show()

    def _show(self) -> None:
        screen = self._screen
        self._release()
        if self._panel:
            self._panel.remove()
            screen.set_focus(screen.composer)
        self._panel = panel = self._panel_for(self._waiting[0]) if self._waiting else None
        screen.set_class(bool(panel), "asking")
        if panel:
            is_guest = screen.app.screen is not screen
            screen.app.screen.mount(panel.set_class(is_guest, "guest"), before=None if is_guest else "#input")
            self._deafen(panel, PAUSE_SECONDS if is_guest or screen.composer.text else NOTICE_SECONDS)

    def _panel_for(self, asked: Asked) -> "Panel":
        from infer.fronts.chat.asking.approval import ApprovalPanel
        from infer.fronts.chat.asking.choice import QuestionPanel

        if isinstance(asked.what, Approval):
            return ApprovalPanel(asked.what, self._screen.settings.env, lambda value: _answer(asked, value))
        return QuestionPanel(asked.what, lambda value: _answer(asked, value))


def _answer(asked: Asked, value: Any) -> None:
    if not asked.answer.done():
        asked.answer.set_result(value)
