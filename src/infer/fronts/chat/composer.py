"""Where the user types."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.fronts.chat.input.completions import Completions, word_ending
from infer.fronts.chat.input.menu import Menu
from infer.fronts.chat.input.parser import install_parser
from infer.fronts.chat.input.pastes import Pastes
from infer.fronts.chat.input.readline import ReadlineArea
from infer.fronts.chat.keys import actions_for
from infer.fronts.chat.suspending import with_terminal
from infer.host.users.input_history import InputHistory

if TYPE_CHECKING:
    from infer.app.chat import Chat


class Composer(ReadlineArea):
    class Submitted(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, settings: Settings, chat: Callable[[], "Chat | None"]) -> None:
        install_parser()
        self._settings, self._chat = settings, chat
        self._sent, self._pastes = InputHistory(settings), Pastes(settings)
        self._steps_back = 0  # into the history
        self._draft = self._recalled = ""
        super().__init__(compact=True, highlight_cursor_line=False, placeholder="Ask anything, or /help")
        self.cursor_blink = False  # an idle chat wakes nobody
        self.menu = Menu(Completions(settings, chat))
        self._if_empty = {key: row.action for row in actions_for(settings).values() if row.if_empty for key in row.keys}

    def put(self, text: str) -> None:
        """Before whatever is being typed."""
        self._show("\n".join(filter(None, [self._pastes.shorten(text), self.text])))

    def action_input(self, action: str) -> None:
        """It waits its turn, or it would overtake the letters that were typed just before it."""
        self.call_later(self._act, action)

    async def _act(self, action: str) -> None:
        try:
            await self.run_action(action)
        except InferError as error:
            self.notify(str(error), severity="error", markup=False)

    async def _on_key(self, event: events.Key) -> None:
        if not self.text and event.key in self._if_empty:
            event.stop().prevent_default()
            await self._act(self._if_empty[event.key])

    async def _on_paste(self, event: events.Paste) -> None:
        event.stop()
        event.prevent_default()
        self.write(self._pastes.take(event.text))

    def on_text_area_selection_changed(self) -> None:
        self.update_suggestion()
        self.menu.follow("" if self._steps_back and self.text == self._recalled else self._word)

    def on_text_area_changed(self) -> None:
        self.on_text_area_selection_changed()
        images = self._pastes.images_in(self.text) if "@" in self.text or "[image" in self.text else []
        is_command = self.text.startswith("!") and not self.text.startswith("!!")
        sign = "runs in your shell, outside the sandbox" if is_command else " ".join(f"▣ {name}" for name in images)
        frame = self.query_ancestor("#input", Widget)
        frame.border_subtitle = Content.styled(sign, "$text-accent")

    def update_suggestion(self) -> None:
        is_wanted = self.text and self.cursor_at_end_of_text and not self._word
        self.suggestion = self._pastes.shorten(self._sent.rest_of(self.text)) if is_wanted else ""

    def action_send(self) -> None:
        if self.menu.choice(self._word) not in ("", self._word):
            self._accept()
        elif self.before_cursor.endswith("\\"):
            self.write("\n", over="\\")
        elif self.text.strip():
            self.post_message(self.Submitted(text := self._pastes.expand(self.text)))
            self._sent.add(text)
            self._steps_back = 0
            self.clear()

    def action_new_line(self) -> None:
        self.write("\n")

    async def action_complete(self) -> None:
        if self._word[:1] in ("/", "@"):  # GitHub may take too long to wait for
            await self.menu.search(self._word)
        if self.menu.choice(self._word):
            self._accept()
        else:
            self.write(self.suggestion)

    def action_up(self) -> None:
        if self.menu.display:
            self.menu.move(-1)
        elif self.navigator.is_first_wrapped_line(self.cursor_location) or self.text == self._recalled:
            self._recall(self._steps_back + 1)
        else:
            self.action_cursor_up()

    def action_down(self) -> None:
        if self.menu.display:
            self.menu.move(1)
        elif self.navigator.is_last_wrapped_line(self.cursor_location):
            self._recall(self._steps_back - 1)
        else:
            self.action_cursor_down()

    def action_delete_left(self) -> None:
        if self.selection.is_empty and (label := self._pastes.label_ending(self.before_cursor)):
            self.write("", over=label)
        else:
            super().action_delete_left()

    def action_edit(self) -> None:
        from infer.host.terminal.editor import edit_text

        edited = with_terminal(self.app, lambda: edit_text(self._pastes.expand(self.text), ".md", self._settings.env))
        self._show(self._pastes.shorten(edited))

    async def action_paste_clipboard(self) -> None:
        from infer.host.sandbox.search_path import safe_environment
        from infer.host.terminal.clipboard import paste

        pasted = await asyncio.to_thread(paste, safe_environment(self._settings), self._settings.home)
        self.write(self._pastes.take(pasted) if isinstance(pasted, str) else self._pastes.image(pasted))

    def action_background(self) -> None:
        """With no command running, the key does what it does in a shell."""
        from infer.host.sandbox.shell import Shell

        if not ((chat := self._chat()) and chat.ctx.use(Shell).send_to_background()):
            self.action_cursor_left()

    @property
    def _word(self) -> str:
        return word_ending(self.before_cursor)

    def _accept(self) -> None:
        self.write(f"{self.menu.choice(self._word)} ", over=self._word)
        self.menu.close()

    def _recall(self, steps_back: int) -> None:
        if not 0 <= steps_back <= len(self._sent.entries):
            return
        if self.text != self._recalled or not self._steps_back:
            self._draft = self.text
        self._steps_back = steps_back
        self._recalled = self._pastes.shorten(self._sent.entries[-steps_back]) if steps_back else ""
        self._show(self._recalled or self._draft)

    def _show(self, text: str) -> None:
        self.move_cursor(self.replace(text, (0, 0), self.document.end).end_location)
