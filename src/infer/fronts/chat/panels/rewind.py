"""Going back to an earlier message, which returns to the input."""

import re
from collections.abc import Iterator
from functools import partial

from infer.app.chat import Chat
from infer.app.conversation.rewind import Prompt, prompts_of, rewind
from infer.core.log import Log
from infer.fronts.chat.picker import Picker, Row, choose
from infer.fronts.chat.screen import ChatScreen
from infer.host.conversations.lookup import clock

ATTACHMENTS = r'(?s)\A.*(?:\n</(?:file|folder|issue)>|<image path="[^\n]*"/>)\n\n'


def show(screen: ChatScreen) -> None:
    assert screen.chat

    def go_back(prompt: Prompt, chat: Chat, *, with_files: bool) -> str:
        report = rewind(chat.agent, prompt.entry, with_files)[1]
        screen.call_later(screen.composer.put, prompt.text)
        return f"{report}\n/rewind undo takes that back."

    def ask_about_files(prompt: Prompt | None) -> None:
        if prompt:
            answers = {
                "The conversation only": lambda: screen.do(partial(go_back, prompt, with_files=False)),
                "The conversation and the files": lambda: screen.do(partial(go_back, prompt, with_files=True)),
            }
            choose(screen.app, "What goes back?", f"To before: {prompt.row['message']}", answers)

    rows = partial(_rows, screen.chat.ctx.log)
    screen.app.push_screen(Picker("Go back to before a message", rows, empty="No messages yet."), ask_about_files)


def _rows(log: Log) -> Iterator[Row]:
    for prompt in reversed(prompts_of(log)):
        typed = re.sub(ATTACHMENTS, "", prompt.text) if log.entries[prompt.entry].get("attached") else prompt.text
        yield Row(prompt._replace(text=typed), (typed, clock(prompt.time)))
