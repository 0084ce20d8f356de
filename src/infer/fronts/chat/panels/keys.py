"""The keys in force."""

from typing import TYPE_CHECKING

from infer.fronts.chat.keys import listing

if TYPE_CHECKING:
    from infer.fronts.chat.screen import ChatScreen


def show(screen: "ChatScreen") -> None:
    rows = [row for row in listing(screen.settings) if row["keys"]]
    keys = [" ".join(row["keys"]) for row in rows]
    width = min(max(map(len, keys), default=0), 18)
    screen.say("\n".join(f"{key:{width}}  {row['description']}" for key, row in zip(keys, rows, strict=True)))
