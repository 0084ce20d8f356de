"""The digest of unread mail. A model judges each sender; the layout is code, so that no sender can be left out."""

import re
from contextlib import suppress

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host.parallel import for_each
from infer.host.text.wording import shortened
from infer.host.users.accounts import language_of
from infer.kits.mail.mailboxes import INBOX, Mailboxes
from infer.kits.mail.message import Mail
from infer.kits.mail.summaries import CATEGORIES, Verdict, judge

MAX_UNREAD = 2000
PER_SENDER = 10
MESSAGE_BYTES = 1 << 20
MAX_LINE = 800
FAILED = "failed"
HEADINGS = CATEGORIES | {FAILED: "Not summarised"}


def digest_of(ctx: Context, mailboxes: Mailboxes, hours: float, history_hours: float) -> str:
    unread = mailboxes.latest(INBOX, MAX_UNREAD + 1, hours=hours, unseen=True)
    if not unread:
        return f"No unread mail in the last {hours:g} h."
    senders = _by_sender(unread[:MAX_UNREAD])
    recent = mailboxes.recent(INBOX, "", history_hours)

    def judged(mails: list[Mail]) -> Verdict:
        whole = mailboxes.read_all(INBOX, [mail.uid for mail in mails[:PER_SENDER]], MESSAGE_BYTES)
        return judge(ctx, whole or mails[:PER_SENDER], recent)

    outcomes = for_each(ctx, "Reading mail by sender", senders, judged)
    if len(failures := [each for each in outcomes if isinstance(each, InferError)]) == len(outcomes):
        raise failures[0]
    entries: dict[str, list[str]] = {category: [] for category in HEADINGS}
    for mails, outcome in zip(senders, outcomes, strict=True):
        category, text = outcome if isinstance(outcome, Verdict) else (FAILED, f"“{mails[0].subject}”. {outcome}")
        entries[category].append(_entry(mails, "" if category == "review" else text))
    entries["review"] = ["; ".join(entries["review"])] * bool(entries["review"])
    headings = _headings(ctx)
    sections = [f"## {headings[name]}\n\n- " + "\n- ".join(lines) for name, lines in entries.items() if lines]
    rest = [f"Only the latest {MAX_UNREAD:,} unread messages are covered."] * (len(unread) > MAX_UNREAD)
    return "\n\n".join([*sections, *rest])


def _by_sender(unread: list[Mail]) -> list[list[Mail]]:
    senders: dict[str, list[Mail]] = {}
    for mail in unread:
        senders.setdefault(mail.sender.address or mail.sender.name, []).append(mail)
    return list(senders.values())


def _entry(mails: list[Mail], text: str) -> str:
    """The address is always shown, since anybody can take any name."""
    name, address = mails[0].sender
    details = [address] * bool(name and address) + [f"{len(mails)}\N{MULTIPLICATION SIGN}"] * (len(mails) > 1)
    who = f"**{_plain(name or address or 'unknown')}**" + f" ({_plain(', '.join(details))})" * bool(details)
    return f"{who}: {_plain(text)}" if text else who


def _plain(text: str) -> str:
    """One line in which a stranger's words make no heading, image or disguised link."""
    return re.sub(r"([\\\[\]<*`])", r"\\\1", shortened(" ".join(text.replace("**", "").split()), MAX_LINE))


def _headings(ctx: Context) -> dict[str, str]:
    """In the user's language, if the model can give them line for line."""
    if (language := language_of(ctx)).casefold() not in ("english", "en"):
        with suppress(InferError, ValueError):
            answer = ctx.ask_model(ctx.prompts("mail-headings", language=language), "\n".join(HEADINGS.values()))
            return dict(zip(HEADINGS, filter(None, map(_plain, answer.splitlines())), strict=True))
    return HEADINGS
