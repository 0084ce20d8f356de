"""The line at the foot of the chat."""

from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from infer.core.context import Context

if TYPE_CHECKING:
    from infer.app.chat.status_line import Status

MODE_STYLES = {"plan": "$text-accent", "auto": "$text-warning", "yolo": "reverse $text-error"}
GAP = " · "


class StatusBar(Widget):
    _status: "Status | None" = None
    _parts: tuple[Content, ...] = ()  # the most important first

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self._read())

    def show(self, ctx: Context, is_busy: bool = False) -> None:
        from infer.app.chat.status_line import Status  # the first frame does not wait for it

        self._status = self._status.following(ctx) if self._status else Status(ctx)
        self._is_busy = is_busy
        self._read()

    def _read(self) -> None:
        if status := self._status:
            mode = Content.styled(status.ctx.mode, f"bold {MODE_STYLES.get(status.ctx.mode, '$text-success')}")
            self._parts = (mode, *_readings(status, self.app.theme, self._is_busy))
            self.refresh()

    def render(self) -> Content:
        parts = list(self._parts)
        while (line := Content(GAP).join(parts)).cell_length > self.size.width and len(parts) > 2:
            parts.pop()
        return line


def _readings(status: "Status", theme: str, is_busy: bool) -> list[Content]:
    settings = status.ctx.settings
    if not settings["chat.status_bar.enabled"]:
        return []
    if settings["status_line"]:
        return [Content(status.line("▶" * is_busy))]
    alarm = "$text-error" if status.fullness >= 0.9 else "$text-warning" if status.fullness >= 0.7 else ""
    return [
        Content.styled(text, alarm if name == "context_usage" else "")
        for name, text in status.indicators(theme).items()
        if settings[f"chat.status_bar.indicators.{name}"]
    ]
