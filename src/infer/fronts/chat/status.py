"""The line at the foot of the chat."""

from rich.text import Text
from textual.widgets import Static

from infer.core.context import Context


class StatusBar(Static):
    def show(self, ctx: Context) -> None:
        self.update(Text(f"{ctx.mode} · {ctx.model.name}"), layout=False)
