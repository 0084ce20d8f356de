"""infer from Python."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from infer.app import agent
from infer.app.profiles import PIPE
from infer.app.typed.prefixes import split_prefixes
from infer.core.errors import Cancelled
from infer.core.events import Approval, Decision, Event, Notice, Question
from infer.core.messages import text_of, user
from infer.core.rules import Rule
from infer.core.tools import Effect, Tool, tool
from infer.host.files.attachments import read_image
from infer.host.settings.load import load


class Agent:
    """A conversation, under the same settings, sandbox and limits as the command.

    `tools` are plain functions, described to the model by their annotations and docstrings. `settings` overrides
    any setting by its dotted key. Without `approve`, whatever needs approval is refused.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        tools: Iterable[Callable[..., Any] | Tool] = (),
        rules: Iterable[Rule] = (),
        system: str | None = None,
        settings: Mapping[str, Any] = {},
        workspace: str | Path = ".",
        env: Mapping[str, str] = os.environ,
        approve: Callable[[Approval], bool] | None = None,
        on_event: Callable[[Event], None] | None = None,
    ) -> None:
        named = {"agent.model": model, "prompts.agent.system_prompt": system}
        overrides = {key: value for key, value in named.items() if value is not None} | dict(settings)
        loaded = load(Path(workspace).resolve(), env, overrides)
        self._front = _Listeners(approve, on_event)
        for notice in loaded.notices:
            self._front.show(Notice(notice))
        own = [each if isinstance(each, Tool) else tool(Effect.EXECUTES)(each) for each in tools]
        self._agent = agent.Agent(loaded, PIPE, self._front, tools=own, rules=list(rules))

    def run(self, prompt: str, *, images: Iterable[str | Path] = ()) -> str:
        """The answer. A failure raises InferError."""
        text, keys = split_prefixes(self._agent, prompt)
        return text_of(self._agent.run(user(text, images=[read_image(Path(image)) for image in images]) | keys))

    def stream(self, prompt: str, *, images: Iterable[str | Path] = ()) -> Iterator[Event]:
        """The turn's events as they happen. Leaving the iteration early cancels the turn."""
        events: queue.SimpleQueue[Event | BaseException | None] = queue.SimpleQueue()

        def work() -> None:
            try:
                self.run(prompt, images=images)
                events.put(None)
            except BaseException as error:
                events.put(error)

        self._front.listeners.append(events.put)
        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        try:
            while (event := events.get()) is not None and not isinstance(event, Cancelled):
                if isinstance(event, BaseException):
                    raise event
                yield event
        finally:
            self.cancel()
            worker.join()
            self._front.listeners.remove(events.put)

    def cancel(self) -> None:
        """Stop the running turn, from any thread."""
        self._agent.ctx.cancel.set()

    def close(self) -> None:
        self._agent.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def run(prompt: str, **options: Any) -> str:
    """The answer to one prompt. The options are those of `Agent`."""
    with Agent(**options) as conversation:
        return conversation.run(prompt)


def stream(prompt: str, **options: Any) -> Iterator[Event]:
    """The events of one prompt. The options are those of `Agent`."""
    with Agent(**options) as conversation:
        yield from conversation.stream(prompt)


class _Listeners:
    def __init__(self, approve: Callable[[Approval], bool] | None, on_event: Callable[[Event], None] | None) -> None:
        self.listeners = [on_event] if on_event else []
        self._approve = approve

    def show(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def approve(self, approval: Approval) -> Decision | None:
        return Decision(bool(self._approve(approval))) if self._approve else None

    def ask(self, question: Question) -> None:
        return None
