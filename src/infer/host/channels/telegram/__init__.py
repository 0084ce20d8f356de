"""Telegram, through the Bot API."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, LinkPreviewOptions, MessageEntity, ReplyParameters

from infer.core.cancel import Cancel
from infer.core.channels import Attachment, Button, Incoming, Notes
from infer.core.context import Settings
from infer.core.errors import Cancelled, InferError
from infer.host.channels.access import allowed_ids
from infer.host.channels.markup import MAX_CAPTION, MAX_TEXT, Part, cut_to, parts_of
from infer.host.channels.telegram.api import Api, Rejected
from infer.host.channels.telegram.listening import Listener
from infer.host.files.attachments import image_type

# A preview would fetch a link that a misled model composed, with whatever it put in it.
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Telegram:
    name = "telegram"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._api = Api(settings)
        self._bot = self._api.bot

    def admits(self, sender: str) -> bool:
        is_open = self._settings["channels.telegram.allow_unregistered_users"]
        return is_open or sender in allowed_ids(self._settings, self.name)

    def listen(self, receive: Callable[[Incoming], None], notes: Notes, stop: Cancel) -> None:
        with suppress(Cancelled):
            Listener(self._settings, self._api, self.admits, receive, notes, stop).run()

    def send(self, chat: str, markdown: str, *, reply_to: str = "", buttons: Sequence[Button] = ()) -> list[str]:
        parts = parts_of(markdown) or [Part("…", [])] * bool(buttons)
        return [
            self._send_part(chat, part, reply_to if number == 1 else "", buttons if number == len(parts) else ())
            for number, part in enumerate(parts, 1)
        ]

    def revise(self, chat: str, message: str, text: str) -> None:
        edit = partial(self._bot.edit_message_text, cut_to(text, MAX_TEXT), chat, int(message))
        try:
            self._api.post(chat, partial(edit, link_preview_options=NO_PREVIEW))
        except Rejected as rejection:
            if "not modified" not in str(rejection):
                raise

    def send_image(self, chat: str, data: bytes, caption: str = "") -> None:
        caption = cut_to(caption, MAX_CAPTION)
        try:
            self._api.post(chat, partial(self._bot.send_photo, chat, data, caption))
        except Rejected:  # a photo has narrow limits on size and shape, which a page's screenshot soon passes
            name = f"image.{image_type(data) or 'png'}"
            self._api.post(chat, partial(self._bot.send_document, chat, data, caption, filename=name))

    def show_typing(self, chat: str) -> None:
        self._api.call(self._bot.send_chat_action(chat, "typing"))

    def download(self, attachment: Attachment) -> bytes:
        try:
            file = self._api.insist(partial(self._bot.get_file, attachment.handle))
        except Rejected as rejection:
            if "too big" in str(rejection):
                raise InferError(f"{attachment.name} is over Telegram's 20 MB for bots. Send a smaller file.") from None
            raise
        return bytes(self._api.insist(file.download_as_bytearray))

    def close(self) -> None:
        self._api.close()

    def _send_part(self, chat: str, part: Part, reply_to: str, buttons: Sequence[Button]) -> str:
        rows = [InlineKeyboardButton(label, callback_data=value) for label, value in buttons]
        send = partial(
            self._bot.send_message,
            chat,
            part.text,
            link_preview_options=NO_PREVIEW,
            reply_parameters=ReplyParameters(int(reply_to), allow_sending_without_reply=True) if reply_to else None,
            reply_markup=InlineKeyboardMarkup.from_column(rows) if rows else None,
        )
        entities = [MessageEntity(**each.to_dict()) for each in part.entities]
        try:
            return str(self._api.post(chat, partial(send, entities=entities)).message_id)
        except Rejected:
            if not entities:
                raise
            return str(self._api.post(chat, send).message_id)
