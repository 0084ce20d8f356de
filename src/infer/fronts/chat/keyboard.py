"""A screen that obeys the keys in force, with the actions that concern the terminal rather than the chat."""

import time

from textual.actions import SkipAction
from textual.screen import Screen

from infer.core.context import Settings
from infer.fronts.chat.keys import actions_for

SEQUENCE_SECONDS = 0.6
MOUSE_MODES = (1000, 1003, 1015, 1006)


class Keyboard(Screen[None]):
    _has_mouse = True
    _previous = ("", 0.0)  # the key that may begin a sequence, and when it was pressed

    def bind_keys(self, settings: Settings) -> None:
        """The input sees to the keys that depend on its draft: only it knows of every letter typed so far."""
        bound = [(key, row.action) for row in actions_for(settings).values() if not row.if_empty for key in row.keys]
        self._sequences = {key: action for key, action in bound if "," in key}
        for key in {key for sequence in self._sequences for key in sequence.split(",")}:
            self._bindings.bind(key, f"follow_sequence({key!r})", priority=True)
        for key, action in bound:
            if key not in self._sequences:
                self._bindings.bind(key, action, priority=True)

    def on_mount(self) -> None:
        self.app.app_resume_signal.subscribe(self, lambda app: self._come_back())

    def _come_back(self) -> None:
        """After a suspension the terminal is blank, and Textual has taken the mouse again."""
        self._has_mouse = True
        self.refresh()

    def forget_sequence(self) -> None:
        self._previous = ("", 0.0)

    async def action_follow_sequence(self, key: str) -> None:
        (previous, when), self._previous = self._previous, (key, time.monotonic())
        action = self._sequences.get(f"{previous},{key}")
        if not action or time.monotonic() - when > SEQUENCE_SECONDS:
            raise SkipAction
        self.forget_sequence()
        await self.run_action(action)

    def action_toggle_mouse(self) -> None:
        self._has_mouse = not self._has_mouse
        if driver := self.app._driver:
            driver.write("".join(f"\x1b[?{mode}{'h' if self._has_mouse else 'l'}" for mode in MOUSE_MODES))
        self.notify(f"The mouse is the {'chat' if self._has_mouse else 'terminal'}'s.", timeout=2)
