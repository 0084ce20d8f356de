"""Calls to the Bot API from any thread: paced, tried again, and with failures that never hold the token."""

import logging
import re
from asyncio import sleep
from collections.abc import Callable, Coroutine
from datetime import timedelta
from itertools import count
from typing import Any, TypeVar

from telegram import Bot, error
from telegram.request import HTTPXRequest

from infer.core.cancel import Cancel
from infer.core.channels import Unavailable
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.background_loop import BackgroundLoop
from infer.host.channels.access import required
from infer.host.channels.pacing import Pace
from infer.host.http import Http
from infer.host.http.tls import tls_context

T = TypeVar("T")
Call = Coroutine[Any, Any, T]

TOKEN = "channels.telegram.bot_token"
SECONDS = 30
NETWORK_WAITS = (0.25, 1, 3)
FLOOD_TRIES = 8


class Rejected(InferError):
    """The same request would be refused again."""


class UnknownToken(InferError):
    pass


class Api:
    def __init__(self, settings: Settings) -> None:
        self._token = required(settings, TOKEN)
        if not re.fullmatch(r"\d+:[\w-]+", self._token, re.ASCII):
            raise InferError(f"{TOKEN} is not a bot's token, which looks like 123456:ABC-DEF. Copy it from @BotFather.")
        for library in ("httpx", "telegram"):  # below this level they log addresses, of which the token is a part
            logging.getLogger(library).setLevel(logging.WARNING)
        url = settings["channels.telegram.api_url"].rstrip("/")
        self._connections = _connections(settings, url)
        self.bot = Bot(self._token, f"{url}/bot", f"{url}/file/bot", self._connections, self._connections)
        self._rate = settings["channels.telegram.messages_per_second"]
        self._overall = Pace(max(self._rate, 1), 1)
        self._chats: dict[str, list[Pace]] = {}
        self._loop = BackgroundLoop()

    def call(self, call: Call[T], cancel: Cancel | None = None) -> T:
        try:
            return self._loop.call(call, cancel or Cancel())
        except error.TelegramError as failure:
            raise self._explained(failure) from None

    def insist(self, call: Callable[[], Call[T]], cancel: Cancel | None = None) -> T:
        return self.call(_insist(call), cancel)

    def post(self, chat: str, call: Callable[[], Call[T]]) -> T:
        """For what counts as a message to the chat."""

        async def in_turn() -> T:
            for pace in self._paces(chat):
                await sleep(pace.reserve())
            return await call()

        return self.insist(in_turn)

    def close(self) -> None:
        self.call(self._connections.shutdown())
        self._loop.close()

    def _paces(self, chat: str) -> list[Pace]:
        """A chat takes one message a second, with short bursts, and a group 20 a minute."""
        if self._rate <= 0:
            return []
        own = [Pace(20, 60), Pace(3, 3)] if chat.startswith(("-", "@")) else [Pace(3, 3)]
        return [*self._chats.setdefault(chat, own), self._overall]

    def _explained(self, failure: error.TelegramError) -> InferError:
        secret = re.escape(self._token.partition(":")[2])
        reason = re.sub(f"(?i){secret}", "…", failure.message)[:300].rstrip(". ")
        match failure:
            case error.InvalidToken():
                return UnknownToken(f"Telegram does not accept the bot's token. Check {TOKEN}.")
            case error.Conflict():
                return InferError("Another program is taking this bot's messages (409). Stop it, or use another bot.")
            case error.BadRequest() | error.Forbidden() | error.ChatMigrated():
                is_unreachable = isinstance(failure, error.Forbidden) or "chat not found" in reason.lower()
                remedy = " Check the chat's id, and write to the bot from there first." * is_unreachable
                return Rejected(f"Telegram refused: {reason}.{remedy}")
        return Unavailable(f"Telegram is not available: {reason}.")


async def _insist(call: Callable[[], Call[T]]) -> T:
    """A message whose answer was lost may arrive twice, which is better than not at all."""
    waits, floods = iter(NETWORK_WAITS), count(1)
    while True:
        try:
            return await call()
        except error.RetryAfter as flood:
            if next(floods) == FLOOD_TRIES:
                raise
            asked = flood.retry_after
            await sleep(asked.total_seconds() if isinstance(asked, timedelta) else asked)
        except error.NetworkError as failure:
            if isinstance(failure, error.BadRequest) or (wait := next(waits, None)) is None:
                raise
            await sleep(wait)


def _connections(settings: Settings, url: str) -> HTTPXRequest:
    issuers = tls_context(settings) if settings.env.get("SSL_CERT_FILE") else True
    return HTTPXRequest(
        read_timeout=SECONDS,
        write_timeout=SECONDS,
        connect_timeout=SECONDS,
        pool_timeout=SECONDS,
        proxy=Http(settings.env).proxy_for(url) or None,
        httpx_kwargs={"trust_env": False, "verify": issuers},
    )
