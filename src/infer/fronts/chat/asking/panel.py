"""What the panels share: a frame, a line of hints, and a field that opens for the user's own words."""

from collections.abc import Callable, Mapping
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static, TextArea

Deed = Callable[[], object]
WAITING = Content.styled("Keys go to the input until you pause.", "$text-muted")


class Field(TextArea):
    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink, self.display = False, False
        self.deeds: Mapping[str, Deed] = {}

    def allow_focus(self) -> bool:
        return self.display

    async def _on_key(self, event: events.Key) -> None:
        if deed := self.deeds.get(event.key):
            event.stop()
            event.prevent_default()
            deed()


class Panel(Vertical):
    """It has no focus: `Questions` asks it what a key means."""

    DEFAULT_CSS = """
    Panel {
        height: auto;
        padding: 0 1;
        background: $background;
        border: round $primary;
        border-title-style: bold;
        &.unknown { border: round $warning; }
        &.safe { border: round $success; }
        &.danger { border: heavy $error; }
        &.guest { dock: bottom; layer: question; }
        .preview { height: auto; scrollbar-size-vertical: 1; scrollbar-background: $background; }
        .hints { margin-top: 1; }
        Field, Field:focus { height: auto; max-height: 4; background: $surface; }
    }
    """

    def __init__(self, answer: Callable[[Any], None]) -> None:
        super().__init__()
        self.answer, self.field = answer, Field()
        self.is_listening, self._keys = False, Content()
        self.body, self.heading, self._hints = Static(), Static(), Static(classes="hints")
        self.preview = VerticalScroll(self.heading, self.body, classes="preview", can_focus=False)

    def draw(self) -> None:
        raise NotImplementedError

    def deed_for(self, key: events.Key, has_draft: bool) -> Deed | None:
        raise NotImplementedError

    def is_final(self, key: events.Key) -> bool:
        """Whether the key does what cannot be taken back, so that it matters if it only began a word."""
        return key.is_printable

    def compose(self) -> ComposeResult:
        yield from (self.preview, self.field, self._hints)

    def on_mount(self) -> None:
        self.on_resize()
        self.draw()

    def on_resize(self) -> None:
        self.preview.styles.max_height = self.app.size.height // 2  # docked, it would ignore a limit in vh
        self.border_subtitle = "PgUp PgDn for the rest" if self.preview.max_scroll_y else ""

    def hint(self, hints: Mapping[str, str]) -> None:
        pairs = (Content.assemble((key, "bold $text-primary"), f" {label}") for key, label in hints.items())
        self._keys = Content("  ").join(pairs)
        self.listen(self.is_listening)

    def listen(self, is_listening: bool) -> None:
        self.is_listening = is_listening
        self._hints.update(self._keys if is_listening else WAITING)

    def open_field(self, text: str, done: Callable[[str], object], hints: Mapping[str, str], **more: Deed) -> None:
        focused = self.screen.focused

        def close(*, is_done: bool) -> None:
            self.field.display = False
            self.screen.set_focus(focused)
            if is_done and self.field.text.strip():
                done(self.field.text.strip())
            self.draw()

        self.field.deeds = {
            "enter": lambda: close(is_done=True),
            "escape": lambda: close(is_done=False),
            **dict.fromkeys(("ctrl+j", "alt+enter", "shift+enter"), lambda: self.field.insert("\n")),
            **more,
        }
        self.field.text, self.field.display = text, True
        self.field.move_cursor(self.field.document.end)
        self.screen.set_focus(self.field)
        self.hint({**hints, "esc": "back"})
