"""What Meta posts, as Incoming messages."""

from collections.abc import Iterator
from mimetypes import guess_extension

from infer.core.channels import Attachment, Incoming
from infer.core.messages import Json
from infer.host.channels.files import plain_name

KINDS = {"image": "photo", "video": "video", "audio": "voice", "document": "document"}


def incoming_in(notification: Json, number: str) -> Iterator[Incoming]:
    """Delivery statuses, reactions, stickers and the messages of the account's other numbers are left out."""
    values = (change["value"] for entry in notification["entry"] for change in entry["changes"])
    for value in values:
        if value.get("metadata", {}).get("phone_number_id") == number:
            every = (_incoming(message) for message in value.get("messages", ()) if "from" in message)
            yield from (each for each in every if each.text or each.attachments or each.button)


def _incoming(message: Json) -> Incoming:
    """One that is posted twice has the same id both times, by which the daemon drops it."""
    kind, sender, earlier = message["type"], message["from"], message.get("context", {}).get("id", "")
    content = message.get(kind)
    incoming = Incoming(f"{int(message['timestamp']):012}-{message['id']}", sender, sender)
    if kind == "interactive":
        return incoming._replace(message=earlier, button=message[kind][message[kind]["type"]].get("id", ""))
    incoming = incoming._replace(message=message["id"], replied_to=earlier)
    if not content or kind not in KINDS:
        return incoming._replace(text=message.get("text", {}).get("body", ""))
    extension = guess_extension(content.get("mime_type", "").partition(";")[0]) or ""
    file = Attachment(KINDS[kind], plain_name(content.get("filename")) or KINDS[kind] + extension, content["id"])
    return incoming._replace(text=content.get("caption", ""), attachments=(file,))
