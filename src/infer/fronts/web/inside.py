"""The chat as it runs inside a tab: it draws itself again on request, and says what it is at."""

from infer.fronts.chat.app import ChatApp


class TabApp(ChatApp):
    _announced = ""

    def on_resize(self) -> None:
        self._announced = ""
        self.screen.refresh()

    def post_display_hook(self) -> None:
        """The server spares a chat that is working. The page keeps the conversation's id, to resume it."""
        chat = self.main.chat
        state = f"{'working' if self.main.is_busy else 'idle'};{chat.ctx.conversation if chat else ''}"
        if self._driver and state != self._announced:
            self._announced = state
            self._driver.write(f"\x1b]7770;{state}\x07")
