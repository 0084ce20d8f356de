"""The keys in force."""

from typing import TYPE_CHECKING

from infer.fronts.chat.keys import listing
from infer.host.terminal.tables import table

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen


def show(screen: "ChatScreen") -> None:
    rows = [row for row in listing(screen.settings) if row["keys"]]
    screen.say(table(rows, ("keys", "description")))
