"""Telegram's updates as Incoming messages."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from telegram import Message, Update, User

from infer.core.channels import Attachment, Incoming
from infer.host.channels.files import plain_name

KINDS = ("message", "callback_query")
FILES = {  # a message's field: the attachment's kind, and its name if it has none
    "video": ("video", "video.mp4"),
    "video_note": ("video", "video.mp4"),
    "animation": ("video", "animation.mp4"),  # these come with `document` set as well
    "voice": ("voice", "voice.ogg"),
    "audio": ("voice", "audio.mp3"),
    "document": ("document", "document"),
}


def album_of(update: Update) -> str | None:
    return update.message.media_group_id if update.message else None


def as_sent(updates: Sequence[Update]) -> Iterator[list[Update]]:
    """An album comes as one update for each of its files."""
    return (list(group) for _, group in groupby(updates, lambda update: album_of(update) or update.update_id))


def incoming_from(updates: Sequence[Update], bot: User) -> Incoming | None:
    """None for what needs no answer, such as a sticker, a pin or a command for another bot."""
    last = updates[-1]
    if not (last.effective_user and last.effective_chat):
        return None
    incoming = Incoming(f"{bot.id}-{last.update_id:012}", str(last.effective_chat.id), str(last.effective_user.id))
    if (press := last.callback_query) and press.message and press.data:
        return incoming._replace(message=str(press.message.message_id), button=press.data)
    messages = [update.message for update in updates if update.message]
    text = _addressed_to(bot, "\n".join(filter(None, map(_text_of, messages))))
    attachments = tuple(filter(None, map(_attachment_of, messages)))
    if text is None or not (text or attachments):
        return None
    incoming = incoming._replace(text=text, message=str(messages[0].message_id), attachments=attachments)
    earlier = messages[0].reply_to_message
    if earlier and not earlier.forum_topic_created:  # in a forum, every message answers its topic's first
        return incoming._replace(replied_to=str(earlier.message_id), quoted=_text_of(earlier))
    return incoming


def _text_of(message: Message) -> str:
    return message.text or message.caption or ""


def _addressed_to(bot: User, text: str) -> str | None:
    """In a group a command is `/news@some_bot`."""
    if not (command := re.match(r"(/\w+)@(\w+)", text)):
        return text
    return command[1] + text[command.end() :] if command[2].lower() == (bot.username or "").lower() else None


def _attachment_of(message: Message) -> Attachment | None:
    if message.photo:
        return Attachment("photo", "photo.jpg", max(message.photo, key=lambda size: size.width).file_id)
    for field, (kind, unnamed) in FILES.items():
        if file := getattr(message, field):
            return Attachment(kind, plain_name(getattr(file, "file_name", None)) or unnamed, file.file_id)
    return None
