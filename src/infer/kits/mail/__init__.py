"""Reading the user's mail. The work needs the mail extra, so it is imported on first use."""

from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from infer.core.context import Context
from infer.core.errors import ToolError, UsageError
from infer.core.schema import schema_of
from infer.core.tools import Effect, tool
from infer.host import extras

if TYPE_CHECKING:
    from infer.kits.mail.mailboxes import Mailboxes

READS_MAIL = Effect.READS | Effect.OUTSIDE
DIGEST_HOURS = 24
HISTORY_HOURS = 14 * 24
MAX_LISTED = 50

# `from` cannot be a parameter's name.
Listing = TypedDict(
    "Listing",
    {
        "mailbox": Annotated[str, "default INBOX"],
        "limit": Annotated[int, "default 20, at most 50"],
        "since_hours": float,
        "unseen": bool,
        "from": str,
        "to": str,
        "participant": Annotated[str, "in From, To or Cc"],
        "subject": str,
        "body": str,
        "text": Annotated[str, "in headers or body"],
    },
    total=False,
)


@tool(READS_MAIL)
def imap_list_mailboxes(ctx: Context) -> str:
    """List the user's mail folders."""
    return "\n".join(f"{name} ({use})" if use else name for name, use in _mailboxes(ctx).uses().items())


def _list_messages(
    ctx: Context, mailbox: str = "", limit: int = 0, since_hours: float = 0, unseen: bool = False, **words: Any
) -> str:
    """List mail, newest first. Every filter given must match."""
    if limit < 0 or not since_hours >= 0:
        raise ToolError("limit and since_hours cannot be negative.")
    limit = min(limit or 20, MAX_LISTED)
    found = _mailboxes(ctx).latest(mailbox, limit + 1, hours=since_hours, unseen=unseen, **words)
    from infer.kits.mail.display import listed

    return listed(ctx, found, limit)


imap_list_messages = tool(READS_MAIL, name="imap_list_messages")(_list_messages)._replace(parameters=schema_of(Listing))


@tool(READS_MAIL)
def imap_read_message(
    ctx: Context,
    uid: int,
    mailbox: str = "",
    no_headers: bool = False,
    max_length: int = 0,
    offset: Annotated[int, "characters to skip"] = 0,
    attachment: Annotated[int, "read the text, calendar or PDF attachment of this number instead"] = 0,
) -> str:
    """Read a message. It stays unread."""
    if min(max_length, offset) < 0:
        raise ToolError("max_length and offset cannot be negative.")
    mail = _mailboxes(ctx).read(mailbox, uid)
    from infer.kits.mail.display import attachment_text, body_of, heading_of, page

    text = attachment_text(ctx, mail, attachment) if attachment else body_of(mail)
    parts = [ctx.prompts("mail-outside"), "" if no_headers else heading_of(mail), page(ctx, text, offset, max_length)]
    return "\n\n".join(filter(None, parts))


@tool(READS_MAIL)
def imap_summarize_message(
    ctx: Context, uid: int, mailbox: str = "", prompt: Annotated[str, "what to look for"] = ""
) -> str:
    """Summarise a message without loading all of it here."""
    mail = _mailboxes(ctx).read(mailbox, uid)
    from infer.kits.mail.summaries import summarise

    return f"{ctx.prompts('mail-outside')}\n\n{summarise(ctx, mail, prompt)}"


@tool(READS_MAIL)
def imap_digest_message(
    ctx: Context, uid: int, mailbox: str = "", context_hours: float = HISTORY_HOURS, sent_mailbox: str = ""
) -> str:
    """Give a message's category and summary, in the light of earlier mail from and to its sender."""
    mailboxes = _mailboxes(ctx)
    from infer.kits.mail.summaries import judge

    mail = mailboxes.read(mailbox, uid)
    recent = mailboxes.recent(mailbox, sent_mailbox, context_hours) if context_hours > 0 else []
    category, summary = judge(ctx, [mail], recent)
    return f"{ctx.prompts('mail-outside')}\n\nFrom: {mail.sender}\nCategory: {category}\n{summary}"


def digest(ctx: Context, hours: float = DIGEST_HOURS) -> str:
    """The unread mail of the last hours, by category and sender, as Markdown. It is outside text."""
    mailboxes = _mailboxes(ctx)
    from infer.kits.mail.unread import digest_of

    return digest_of(ctx, mailboxes, hours, HISTORY_HOURS)


def hours_in(text: str) -> float:
    """A digest's period as the user typed it."""
    if not text.strip():
        return DIGEST_HOURS
    if not text.strip().replace(".", "", 1).isdecimal() or not float(text):
        raise UsageError(f"The hours must be a number above 0, such as 24, not {text!r}.")
    return float(text)


def _mailboxes(ctx: Context) -> "Mailboxes":
    extras.require("mail", "Reading mail")
    from infer.kits.mail.mailboxes import Mailboxes

    return ctx.use(Mailboxes)
