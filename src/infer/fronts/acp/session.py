"""One of the editor's threads: a chat, and the worker thread on which everything in it happens."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeVar

from acp import RequestError, schema

from infer.app.agent import Agent
from infer.app.conversation.titles import name_in_background
from infer.app.profiles import CHAT
from infer.core.cancel import Cancel
from infer.core.errors import Cancelled, InferError, LimitReached, UsageError
from infer.core.events import Front, Notice
from infer.core.log import Log
from infer.core.usage import totals
from infer.fronts.acp.calls import verbatim
from infer.fronts.acp.chat import EditorChat, advertised
from infer.fronts.acp.editor import Editor
from infer.fronts.acp.front import EditorFront
from infer.host.conversations.store import Store
from infer.host.conversations.summary import title_of
from infer.host.meter import context_use
from infer.host.settings.layers import Settings
from infer.rules.permission.rule import starting_mode

T = TypeVar("T")
OpenAgent = Callable[[Settings, Front, str], Agent]  # the last is the conversation's id
StopReason = Literal["end_turn", "max_tokens", "max_turn_requests", "cancelled"]

MODES = {
    "plan": "Read and plan; change nothing",
    "standard": "Ask before changes",
    "auto": "Work within the sandbox without asking",
    "yolo": "Never ask",
}


@contextmanager
def explained() -> Iterator[None]:
    """Editors show an error's message, so the cause goes there."""
    try:
        yield
    except (InferError, OSError) as error:
        raise RequestError(-32602 if isinstance(error, UsageError) else -32603, str(error)) from None


class Session:
    def __init__(self, editor: Editor, settings: Settings, store: Store, open_agent: OpenAgent) -> None:
        self._editor, self._settings, self._store, self._open_agent = editor, settings, store, open_agent
        self._front = EditorFront(editor, settings.workspace)
        self._worker = ThreadPoolExecutor(1)
        self._stop = Cancel()  # shared by the prompts since the last cancel, whether running or waiting
        self._chat: EditorChat | None = None
        self._early_mode = ""  # chosen before the chat was open

    @property
    def modes(self) -> schema.SessionModeState:
        mode = self._chat.ctx.mode if self._chat else self._early_mode or starting_mode(self._settings, CHAT.mode)
        modes = [schema.SessionMode(id=name, name=name.title(), description=text) for name, text in MODES.items()]
        return schema.SessionModeState(current_mode_id=mode, available_modes=modes)

    def set_mode(self, mode: str) -> None:
        """It applies at once, even within a turn."""
        if mode not in MODES:
            raise UsageError(f"There is no mode {mode!r}. Choose from {', '.join(MODES)}.")
        self._early_mode = mode
        if self._chat:
            self._chat.agent.settings.override("agent.mode", mode)
            self._chat.ctx.mode = self._front.mode = mode

    async def prepare(self) -> None:
        """An untrusted project waits for the first prompt: an editor takes questions only in a session it knows."""
        if not self._settings.untrusted:
            await self._work(self._open)

    def greet(self) -> None:
        with suppress(RuntimeError):  # it has been closed meanwhile
            self._worker.submit(self._report)

    async def replay(self) -> None:
        file = self._store.open(self._editor.session_id, lambda text: None)  # the chat itself reports any damage
        await self._work(lambda: self._front.replay(Log(file.read())))

    async def prompt(self, blocks: list[Any]) -> StopReason:
        stop = self._stop
        try:
            return await self._work(lambda: self._turn(blocks, stop))
        except asyncio.CancelledError:
            self.cancel()
            raise

    def cancel(self) -> None:
        stop, self._stop = self._stop, Cancel()
        stop.set()

    async def close(self) -> None:
        self.cancel()
        await self._work(lambda: self._chat.agent.close() if self._chat else None)
        self._worker.shutdown(wait=False)

    async def _work(self, job: Callable[[], T]) -> T:
        with explained():
            return await asyncio.wrap_future(self._worker.submit(job))

    def _open(self) -> EditorChat:
        if not self._chat:
            self._front.mode = self.modes.current_mode_id
            self._chat = EditorChat(self._open_agent(self._settings, self._front, self._editor.session_id))
            self._front.ctx = self._chat.ctx
            if self._early_mode:
                self.set_mode(self._early_mode)
        return self._chat

    def _turn(self, blocks: list[Any], stop: Cancel) -> StopReason:
        try:
            with self._front.turn(stop):
                chat = self._open()
                with stop.on(chat.ctx.cancel.set):
                    output = chat.take(blocks)
                self._front.say(verbatim(output))
            name_in_background(chat.agent)
            return "cancelled" if stop.is_set else "max_tokens" if chat.reply.get("cut_off") else "end_turn"
        except Cancelled:
            return "cancelled"
        except LimitReached as limit:
            self._front.show(Notice(str(limit)))
            return "max_turn_requests"
        finally:
            self._report()

    def _report(self) -> None:
        """What a turn or a command may have changed."""
        self._editor.update_if_changed(advertised(self._chat))
        if not self._chat:
            return
        ctx = self._chat.ctx
        self._front.show_state(ctx.log)
        if title := title_of(ctx.log.entries)[0]:
            self._editor.update_if_changed(schema.SessionInfoUpdate(title=title))
        if not (spent := totals(ctx.log.entries)).requests:
            return
        used, window = context_use(ctx)
        cost = None if spent.cost is None else schema.Cost(amount=spent.cost, currency=ctx.settings["pricing.currency"])
        if window:
            self._editor.update_if_changed(schema.UsageUpdate(used=used, size=window, cost=cost))
