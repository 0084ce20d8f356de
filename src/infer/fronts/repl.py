"""The plain line chat."""

import select
import sys
from collections.abc import Callable

from infer.app.chat import Chat
from infer.app.chat.status_line import Status
from infer.app.conversation.titles import name_in_background
from infer.app.slash.context import context_bar
from infer.core.errors import InferError
from infer.core.events import Event, Logged
from infer.core.slash import Formatted, Leave
from infer.core.usage import totals
from infer.fronts.lines import Lines, print_answer
from infer.fronts.lines.formatted import print_markdown
from infer.host.meter import context_use
from infer.host.terminal import tell
from infer.host.text.wording import counted
from infer.host.users.input_history import InputHistory


class Repl(Lines):
    """Ctrl-C ends a turn, and Ctrl-D the chat. A line typed while the model works steers it, or waits."""

    _chat: Chat | None = None
    _waiting: tuple[str, ...] = ()  # commands that were typed during a turn

    def show(self, event: Event) -> None:
        super().show(event)
        if isinstance(event, Logged) and self._chat and sys.stdin.isatty():
            while select.select([sys.stdin], [], [], 0)[0] and (line := sys.stdin.readline()):
                if not self._chat.steer(line):
                    self._waiting += (line,)
                    self.tell(f"{line.split()[0]} will run when this turn ends.")

    def run(self, chat: Chat, first: Callable[[Chat], str] | None = None) -> int:
        """Where lines are piped in, the status says whether all were answered."""
        self._chat, at_terminal, failed = chat, sys.stdin.isatty(), False
        _greet(chat)
        read = _line_editor(chat) if at_terminal else input
        while True:
            try:
                prompt, first = first, None
                self._take(chat, prompt or self._next_waiting() or read())
            except (EOFError, Leave):
                return int(failed and not at_terminal)
            except KeyboardInterrupt:
                if not at_terminal:
                    raise
                self._end_turn("Interrupted. Ctrl-D leaves.")
            except InferError as error:
                failed = True
                self._end_turn(str(error))

    def _next_waiting(self) -> str:
        line, self._waiting = "".join(self._waiting[:1]), self._waiting[1:]
        return line

    def _take(self, chat: Chat, typed: str | Callable[[Chat], str]) -> None:
        log, before = chat.ctx.log, len(chat.ctx.log.entries)
        if isinstance(typed, str):
            output = chat.submit("/exit" if typed.strip() in ("exit", "quit") else typed)
        else:
            output = typed(chat)
        (print_markdown if isinstance(output, Formatted) else print_answer)(output)
        if sys.stdin.isatty() and (used := totals(log.entries[before:])).requests:
            tell(used.text(chat.ctx.settings["pricing.currency"]), dim=True)
            tokens, window = context_use(chat.ctx)
            if window:
                tell(context_bar(tokens, window), dim=True)
            name_in_background(chat.agent)

    def _end_turn(self, reason: str) -> None:
        if self.stream:
            self.stream.end()
        self.tell(reason)


def _greet(chat: Chat) -> None:
    count, path = len(chat.ctx.log.context), chat.agent.conversation.file
    hint = f"{counted(count, 'message')} loaded from {path}" if count else "/help"
    tell(f"infer repl  {chat.ctx.model.name}  ({hint})", dim=True)


def _line_editor(chat: Chat) -> Callable[[], str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
    from prompt_toolkit.completion import WordCompleter
    from prompt_toolkit.history import InMemoryHistory
    from prompt_toolkit.output import create_output

    history, status = InputHistory(chat.ctx.settings), Status(chat.ctx)
    session: PromptSession[str] = PromptSession(
        history=InMemoryHistory(history.entries),
        auto_suggest=AutoSuggestFromHistory(),
        completer=WordCompleter([f"/{name}" for name in chat.commands], sentence=True),
        complete_while_typing=False,
        reserve_space_for_menu=0,
        enable_open_in_editor=True,
        output=create_output(always_prefer_tty=True),
    )
    drafts: list[str] = []
    chat.put_in_input = drafts.append

    def read() -> str:
        draft = " ".join(drafts)
        drafts.clear()
        history.add(typed := session.prompt(status.following(chat.ctx).line() or "> ", default=draft))
        return typed

    return read
