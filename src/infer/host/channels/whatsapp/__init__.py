"""WhatsApp, through Meta's Cloud API."""

import hmac
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from http import HTTPStatus

from infer.core.cancel import Cancel
from infer.core.channels import Attachment, Button, Incoming, Notes
from infer.core.context import Settings
from infer.core.errors import Cancelled
from infer.core.messages import Json
from infer.host.channels.access import allowed_ids, required
from infer.host.channels.markup import MAX_CAPTION, cut_to
from infer.host.channels.webhooks import Refused, Visit, check_secret, serving
from infer.host.channels.whatsapp.graph import Graph
from infer.host.channels.whatsapp.inbound import incoming_in
from infer.host.channels.whatsapp.outbound import messages_for

log = logging.getLogger("infer.daemon")


class WhatsApp:
    name = "whatsapp"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._app_secret = required(settings, "channels.whatsapp.app_secret").encode()
        self._verify_token = required(settings, "channels.whatsapp.verify_token")
        self._graph = Graph(settings)
        self._latest: dict[str, str] = {}  # by chat: typing can only be shown in answer to a message

    def admits(self, sender: str) -> bool:
        return sender in allowed_ids(self._settings, self.name)

    def listen(self, receive: Callable[[Incoming], None], notes: Notes, stop: Cancel) -> None:
        address = self._settings["channels.whatsapp.listen"]
        with serving(address, lambda visit: self._answer(visit, receive)), suppress(Cancelled):
            while True:
                stop.sleep(3600)

    def send(self, chat: str, markdown: str, *, reply_to: str = "", buttons: Sequence[Button] = ()) -> list[str]:
        messages = messages_for(markdown, buttons)
        if reply_to and messages:
            messages[0]["context"] = {"message_id": reply_to}
        return [self._send(chat, message) for message in messages]

    def revise(self, chat: str, message: str, text: str) -> None:
        """The Cloud API cannot edit a message."""

    def send_image(self, chat: str, data: bytes, caption: str = "") -> None:
        image = {"id": self._graph.upload_image(data)} | ({"caption": cut_to(caption, MAX_CAPTION)} if caption else {})
        self._send(chat, {"type": "image", "image": image})

    def show_typing(self, chat: str) -> None:
        if message := self._latest.get(chat):
            self._graph.post({"status": "read", "message_id": message, "typing_indicator": {"type": "text"}})

    def download(self, attachment: Attachment) -> bytes:
        return self._graph.download(attachment.handle)

    def close(self) -> None:
        self._graph.close()

    def _send(self, chat: str, message: Json) -> str:
        return str(self._graph.post({"to": chat, **message})["messages"][0]["id"])

    def _answer(self, visit: Visit, receive: Callable[[Incoming], None]) -> str:
        if visit.method == "GET":
            check_secret(visit.query.get("hub.verify_token"), self._verify_token)
            return visit.query.get("hub.challenge", "")
        signature = hmac.new(self._app_secret, visit.body, "sha256").hexdigest()
        check_secret(visit.headers["X-Hub-Signature-256"], f"sha256={signature}")
        try:
            messages = list(incoming_in(json.loads(visit.body), self._graph.number))
        except (ValueError, TypeError, KeyError, AttributeError):
            raise Refused(HTTPStatus.BAD_REQUEST) from None
        for incoming in messages:
            if self.admits(incoming.sender):
                if not incoming.button:
                    self._latest[incoming.chat] = incoming.message
                receive(incoming)
            else:
                log.warning("Ignored WhatsApp user %s, who is not in channels.whatsapp.allowed_users.", incoming.sender)
        return ""
