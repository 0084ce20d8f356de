"""Going to a saved conversation, or deleting one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from infer.app.chat import Chat
from infer.app.slash.conversations import conversations
from infer.fronts.chat.picker import Key, Picker, Row, choose
from infer.fronts.chat.screen import ChatScreen
from infer.host.conversations.lookup import clock
from infer.host.conversations.summary import Summary
from infer.host.text.wording import counted

TABS = ("this folder", "all")


def show(screen: ChatScreen) -> None:
    assert screen.chat

    def go_to(summary: Summary | None) -> None:
        if summary:
            screen.do(lambda chat: conversations(chat, f"switch {summary.id}"))

    def delete(summary: Summary, chat: Chat) -> str:
        try:
            return conversations(chat, f"delete {summary.id}")
        finally:
            picker.reload()

    def confirm(summary: Summary) -> None:
        answers = {"Keep it": lambda: None, "Delete it for good": lambda: screen.do(partial(delete, summary))}
        choose(screen.app, "Delete this conversation?", summary.title, answers)

    keys = [Key("ctrl+d", "delete", confirm)]
    picker = Picker("Conversations", partial(_rows, screen.chat), tabs=TABS, keys=keys, verb="open", empty="None yet.")
    screen.app.push_screen(picker, go_to)


def _rows(chat: Chat) -> Iterator[Row]:
    for summary in chat.agent.conversation.store.recent():
        is_here = summary.workspace == str(chat.ctx.workspace)
        prompts = counted(summary.prompts, "message")
        cells = (summary.title, Path(summary.workspace).name[:14], prompts, clock(summary.updated))
        yield Row(summary, cells, TABS if is_here else ("all",), summary.id == chat.ctx.conversation, summary.id)
