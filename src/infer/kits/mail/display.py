"""Messages as the model reads them."""

import io
import re

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.secrets import Secrets
from infer.host.text.wording import shortened
from infer.kits.files.reading import pdf_pages
from infer.kits.mail.message import Attachment, Mail
from infer.kits.mail.text import decoded, from_html

MAX_HEADER = 400
MAX_NAMED = 50
TEXT_TYPES = ("text/", "application/ics", "application/json", "application/xml")
TEXT_NAMES = (".txt", ".csv", ".ics", ".vcf", ".md", ".log", ".json", ".xml", ".eml")


def listed(ctx: Context, found: list[Mail], limit: int) -> str:
    if not found:
        return "No messages match."
    more = ["[There are older ones. Raise limit, or add a filter.]"] * (len(found) > limit)
    return "\n\n".join([ctx.prompts("mail-outside"), *map(heading_of, found[:limit]), *more])


def heading_of(mail: Mail) -> str:
    fields = {
        "UID": f"{mail.uid}{' (unread)' * mail.is_unread}",
        "Date": mail.date.isoformat(timespec="seconds"),
        "From": str(mail.sender),
        **{header: ", ".join(map(str, mail.people(header))) for header in ("Reply-To", "To", "Cc")},
        "Subject": mail.subject,
    }
    return "\n".join(f"{name}: {shortened(value, MAX_HEADER)}" for name, value in fields.items() if value)


def body_of(mail: Mail) -> str:
    """Attachments come first, where no cut can lose them."""
    lines = [_named(number, each) for number, each in enumerate(mail.attachments[:MAX_NAMED], 1)]
    lines += [f"[{len(mail.attachments) - MAX_NAMED} more attachments]"] * (len(mail.attachments) > MAX_NAMED)
    lines += ["[Only the start of this large message was fetched. Attachments are cut or missing.]"] * mail.is_cut
    return "\n".join([*lines, "", mail.text or "[The message has no text.]"]).strip()


def attachment_text(ctx: Context, mail: Mail, number: int) -> str:
    if not 0 < number <= len(mail.attachments):
        raise ToolError(f"There is no attachment {number}. The message has {len(mail.attachments)}.")
    name, media_type, data, charset = attachment = mail.attachments[number - 1]
    if data.startswith(b"%PDF-"):
        return "\n\n".join(pdf_pages(ctx, name, io.BytesIO(data), 1))
    if not (media_type.startswith(TEXT_TYPES) or name.lower().endswith(TEXT_NAMES)):
        raise ToolError(f"{_named(number, attachment)} cannot be read. Only text, calendars and PDFs can.")
    text = decoded(data, "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else charset).removeprefix("\ufeff")
    if text.startswith("BEGIN:V"):
        text = re.sub(r"\r?\n[ \t]", "", text)  # calendars and cards fold their lines
    return from_html(text) if media_type == "text/html" else text.replace("\r\n", "\n")


def page(ctx: Context, text: str, offset: int, length: int) -> str:
    text = ctx.use(Secrets).mask(text)  # before the cut, which could halve a secret
    most = max(ctx.settings["mail.max_chars"], 1)
    end = offset + min(length or most, most)
    rest = f"\n[{len(text) - end} more characters follow. To go on, read with offset {end}.]" * (len(text) > end)
    return text[offset:end] + rest or f"[The text ends after {len(text)} characters.]"


def _named(number: int, attachment: Attachment) -> str:
    name = shortened(attachment.name, MAX_HEADER) or "unnamed"
    return f"Attachment {number}: {name} ({attachment.media_type}, {len(attachment.data):,} bytes)"
