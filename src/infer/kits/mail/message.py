"""A message's headers, text and attachments, however carelessly they were written."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from email import message_from_bytes
from email.message import Message
from email.parser import BytesHeaderParser
from email.policy import Compat32, default
from email.utils import collapse_rfc2231_value, getaddresses, parsedate_to_datetime
from functools import cached_property
from typing import Any, NamedTuple

from infer.kits.mail.text import decoded, from_html, tidied

BODY_TYPES = ("text/plain", "text/html")
MAX_WORDS = 4000  # in characters; decoding takes quadratic time


class Person(NamedTuple):
    name: str
    address: str  # in lower case

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.name or self.address or "unknown"


class Attachment(NamedTuple):
    name: str
    media_type: str
    data: bytes
    charset: str


class Part(Message):
    def get_param(self, param: str, failobj: Any = None, header: str = "content-type", unquote: bool = True) -> Any:
        """A malformed parameter counts as missing, or one hostile message would end the whole digest."""
        with suppress(TypeError, ValueError):
            value = super().get_param(param, failobj, header, unquote)
            return collapse_rfc2231_value(value) if isinstance(value, tuple) else value
        return failobj


class RawHeaders(Compat32):
    """The modern policy raises on many malformed headers. This one only unfolds them and decodes raw bytes."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return " ".join(decoded(value.encode(errors="surrogateescape")).split())


class Mail:
    def __init__(self, mailbox: str, facts: str, raw: bytes, zone: tzinfo, is_cut: bool = False) -> None:
        """`facts` is what the server says beside the message: its UID, flags and time of arrival."""
        self.mailbox, self.is_cut = mailbox, is_cut
        self.uid = int(_found(r"\bUID (\d+)", facts) or 0)
        self.is_unread = "\\seen" not in _found(r"\bFLAGS \(([^)]*)", facts).lower()
        self.arrived = _time(_found(r'\bINTERNALDATE "([^"]*)', facts), zone) or datetime.now(zone)
        try:
            self._message = message_from_bytes(raw, Part, policy=RawHeaders())
        except RecursionError:  # parts within parts, a thousand deep
            self._message = BytesHeaderParser(Part, policy=RawHeaders()).parsebytes(raw)
        self.date = _time(self._message["Date"] or "", zone) or self.arrived

    @cached_property
    def subject(self) -> str:
        return _words(self._message["Subject"] or "") or "(no subject)"

    @cached_property
    def sender(self) -> Person:
        people = self.people("From")
        return next((each for each in people if "@" in each.address), Person(_words(self._message["From"] or ""), ""))

    @cached_property
    def addresses(self) -> set[str]:
        """Its sender's and its recipients'."""
        return {person.address for person in (self.sender, *self.people("To"), *self.people("Cc"))} - {""}

    def people(self, header: str) -> list[Person]:
        with suppress(RecursionError):  # comments within comments
            pairs = getaddresses(self._message.get_all(header, []))
            return [Person(_words(name), address.lower()) for name, address in pairs if address]
        return []

    @cached_property
    def text(self) -> str:
        try:
            return tidied(_text_of(self._message))
        except RecursionError:
            return "[The message is nested too deeply to read.]"

    @cached_property
    def attachments(self) -> list[Attachment]:
        return [
            Attachment(_name_of(part), part.get_content_type(), _bytes_of(part), part.get_content_charset(""))
            for part in _leaves(self._message)
            if not _is_body(part)
        ]


def _leaves(message: Message) -> Iterator[Message]:
    waiting = [message]
    while waiting:
        if (part := waiting.pop()).is_multipart():
            waiting += reversed(_parts(part))
        else:
            yield part


def _parts(message: Message) -> list[Message]:
    return [part for part in message.get_payload() if isinstance(part, Message)]


def _is_body(part: Message) -> bool:
    """A multipart that is a leaf has lost its boundary, and is shown as it is."""
    is_text = part.get_content_type() in BODY_TYPES or part.get_content_maintype() == "multipart"
    return is_text and part.get_content_disposition() != "attachment" and not _name_of(part)


def _text_of(part: Message) -> str:
    if not part.is_multipart():
        text = decoded(_bytes_of(part), part.get_content_charset("")) if _is_body(part) else ""
        return from_html(text) if text and part.get_content_type() == "text/html" else text
    if part.get_content_type() == "multipart/alternative":  # the last is what the user sees
        return next(filter(str.strip, map(_text_of, reversed(_parts(part)))), "")
    if part.get_content_type() == "message/rfc822":
        return "\n\n".join(map(_forwarded, _parts(part)))
    return "\n\n".join(map(_text_of, _parts(part)))


def _forwarded(message: Message) -> str:
    headers = [f"{name}: {_words(message[name])}" for name in ("From", "To", "Date", "Subject") if message[name]]
    return "\n".join(["[Forwarded message]", *headers, "", _text_of(message)])


def _bytes_of(part: Message) -> bytes:
    return data if isinstance(data := part.get_payload(decode=True), bytes) else b""


def _name_of(part: Message) -> str:
    return _words(part.get_filename(""))


def _words(header: str) -> str:
    """With its encoded words decoded, on one line."""
    with suppress(ValueError):
        header = str(default.header_factory("subject", header[:MAX_WORDS]))
    return " ".join(tidied(header).split())


def _time(text: str, zone: tzinfo) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = parsedate_to_datetime(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(zone)
    return None


def _found(pattern: str, text: str) -> str:
    return match[1] if (match := re.search(pattern, text)) else ""
