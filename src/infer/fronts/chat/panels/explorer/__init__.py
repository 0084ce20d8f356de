"""/explorer: browse the workspace, and quote files or lines into the prompt."""

from typing import TYPE_CHECKING

from infer.fronts.chat.panels.explorer.browsing import Explorer

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen


def show(screen: "ChatScreen") -> None:
    assert screen.chat
    screen.app.push_screen(Explorer(screen.chat.ctx.settings, screen.composer.put))
