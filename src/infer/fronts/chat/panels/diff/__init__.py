"""/diff: view, stage, discard and commit the repository's changes."""

from typing import TYPE_CHECKING

from infer.core.errors import InferError
from infer.fronts.chat.panels.diff.staging import Staging
from infer.host.git.changes import Changes

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen


def show(screen: "ChatScreen") -> None:
    assert screen.chat
    settings = screen.chat.ctx.settings
    try:
        screen.app.push_screen(Staging(settings, Changes(settings), screen.say))
    except InferError as error:
        screen.say(str(error), "bad", "✗")
