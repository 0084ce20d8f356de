"""The plain line chat."""

import sys
from collections.abc import Callable

from infer.app.agent import Agent
from infer.app.prefixes import split_prefixes
from infer.core.errors import InferError
from infer.core.messages import Message, user
from infer.fronts.lines import Lines
from infer.host.terminal import tell

LEAVING = ("/exit", "/quit", "/q", "exit", "quit")


def chat(agent: Agent, front: Lines, first: Message | None = None) -> int:
    """Ctrl-C ends a turn, Ctrl-D the chat. Where lines are piped in, the status says whether all were answered."""
    ctx, at_terminal = agent.ctx, sys.stdin.isatty()
    loaded = (
        f"  ({len(ctx.log.context)} messages loaded from {agent.conversation.file.path})" if ctx.log.context else ""
    )
    tell(f"infer repl  {ctx.model.name}{loaded}", dim=True)
    read, failed = _line_editor() if at_terminal else input, False
    while True:
        try:
            line = "" if first else read().strip()
            if line in LEAVING:
                break
            typed, keys = split_prefixes(line)
            prompt, first = first or (user(typed, **keys) if typed else None), None
            if prompt:
                agent.run(prompt)
        except EOFError:
            break
        except KeyboardInterrupt:
            if not at_terminal:
                raise
            _end_turn(front, "Interrupted. Ctrl-D leaves.")
        except InferError as error:
            failed = True
            _end_turn(front, str(error))
    return int(failed and not at_terminal)


def _end_turn(front: Lines, reason: str) -> None:
    if front.stream:
        front.stream.end()
    front.tell(reason)


def _line_editor() -> Callable[[], str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(
        "> ", enable_open_in_editor=True, output=create_output(always_prefer_tty=True)
    )
    return session.prompt
