"""Taking updates, by long polling or by webhook. Either way Telegram keeps one until `receive` has returned."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from telegram import Update

from infer.core.cancel import Cancel
from infer.core.channels import Incoming, Notes
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.channels.telegram.api import Api, Rejected, UnknownToken
from infer.host.channels.telegram.updates import KINDS, album_of, as_sent, incoming_from
from infer.host.channels.webhooks import Refused, Visit, check_secret, serving

T = TypeVar("T")

FIRST_WAIT, LONGEST_WAIT = 0.5, 10
ALBUM_SECONDS = 0.7
log = logging.getLogger("infer.daemon")


class Listener:
    def __init__(
        self,
        settings: Settings,
        api: Api,
        admits: Callable[[str], bool],
        receive: Callable[[Incoming], None],
        notes: Notes,
        stop: Cancel,
    ) -> None:
        self._options = settings["channels.telegram"]
        self._api, self._bot = api, api.bot
        self._admits, self._receive, self._notes, self._stop = admits, receive, notes, stop
        self._note = f"telegram.{hashlib.sha256(api.bot.token.encode()).hexdigest()[:16]}"
        self._me = self._until_done(lambda: api.call(api.bot.get_me(), stop))

    def run(self) -> None:
        """Ends by raising Cancelled, or an InferError where waiting would not help."""
        if self._options["webhook_url"]:
            self._serve()
        else:
            self._until_done(lambda: self._api.call(self._bot.delete_webhook(), self._stop))
            while True:
                self._until_done(self._poll, lasting=(UnknownToken,))

    def _poll(self) -> None:
        key = f"{self._note}.offset"
        offset = int(self._notes.get(key) or 0)
        updates = self._fetch(offset)
        if updates and album_of(updates[-1]):
            self._stop.sleep(ALBUM_SECONDS)
            updates = self._fetch(offset)
        for together in as_sent(updates):
            self._take(together)
            self._notes.put(key, str(together[-1].update_id + 1))
        if offset and not updates:  # Telegram has it now, and after a quiet week starts counting anywhere
            self._notes.put(key, None)

    def _fetch(self, offset: int) -> Sequence[Update]:
        seconds = max(self._options["poll_timeout"], 1)
        return self._api.insist(
            partial(self._bot.get_updates, offset, timeout=seconds, allowed_updates=KINDS), self._stop
        )

    def _serve(self) -> None:
        """The webhook stays set afterwards: another daemon may serve it, and Telegram keeps what it cannot post."""
        secret = self._options["webhook_secret"] or self._derived_secret()

        def answer(visit: Visit) -> str:
            check_secret(visit.headers["X-Telegram-Bot-Api-Secret-Token"], secret)
            try:
                update = Update.de_json(json.loads(visit.body), self._bot)
            except (ValueError, TypeError, KeyError, AttributeError):
                raise Refused(HTTPStatus.BAD_REQUEST) from None
            self._take([update])
            return ""

        def announce() -> None:
            url = self._options["webhook_url"]  # one connection keeps the messages in order
            call = self._bot.set_webhook(url, max_connections=1, allowed_updates=KINDS, secret_token=secret)
            self._api.call(call, self._stop)

        with serving(self._options["listen"], answer):
            self._until_done(announce)
            while True:
                self._stop.sleep(3600)

    def _derived_secret(self) -> str:
        """All daemons of a group arrive at the same one, and the token cannot be told from it."""
        return hashlib.sha256(f"webhook secret {self._bot.token}".encode()).hexdigest()

    def _take(self, updates: Sequence[Update]) -> None:
        if not (incoming := incoming_from(updates, self._me)):
            return
        if not self._admits(incoming.sender):
            log.warning("Ignored Telegram user %s, who is not in channels.telegram.allowed_users.", incoming.sender)
            return
        self._receive(incoming)
        if press := updates[-1].callback_query:
            with suppress(InferError):  # it only stops the button's spinner, and an old press cannot be answered
                self._api.call(self._bot.answer_callback_query(press.id))

    def _until_done(self, step: Callable[[], T], lasting: tuple[type[InferError], ...] = (UnknownToken, Rejected)) -> T:
        wait = FIRST_WAIT
        while True:
            try:
                return step()
            except lasting:
                raise
            except Exception as error:
                reason = (
                    error if isinstance(error, InferError) else f"A message was not taken ({type(error).__name__})."
                )
                log.warning("%s Trying Telegram again in %g s.", reason, wait)
            self._stop.sleep(wait)
            wait = min(wait * 2, LONGEST_WAIT)
