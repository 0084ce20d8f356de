"""Sending a run's result to the user's Telegram chat. It needs no daemon."""

import re

from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.host import extras
from infer.host.users import current_user


class Delivery:
    """Made before the work begins, so that a missing token or chat costs nothing."""

    def __init__(self, settings: Settings, category: str, chat: str | None = None) -> None:
        extras.require("daemon", "--telegram")
        from infer.host.channels.telegram import Telegram

        self._chat = _chat_for(settings, category) if chat is None else chat
        if not re.fullmatch(r"-?[0-9]+|@\w+", self._chat):
            raise UsageError(f"{self._chat!r} is not a Telegram chat. Give its number, or a channel's @name.")
        self._telegram = Telegram(settings)

    def send(self, markdown: str) -> None:
        self._telegram.send(self._chat, markdown)

    def close(self) -> None:
        self._telegram.close()


def _chat_for(settings: Settings, category: str) -> str:
    user = current_user(settings)
    if not isinstance(chats := user.details.get("chats") or {}, dict):
        raise UsageError(f"In ~/.infer/users.yaml, {user.name}'s `chats` must have the keys news, mail or other.")
    if chat := chats.get(category) or user.details.get("telegram_id"):
        return str(chat)
    remedy = f"give {user.name} a telegram_id or chats.{category} in" if user.name else "name a --user from"
    raise UsageError(f"There is no chat to send to. Use --telegram-chatid ID, or {remedy} ~/.infer/users.yaml.")
