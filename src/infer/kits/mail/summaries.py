"""What a model makes of mail. It has no tools, so a message that gives orders has nothing to command."""

import re
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tokens import tokens_in
from infer.host.text.excerpts import clipped, fair_share
from infer.host.users.accounts import language_of, now_for
from infer.kits.mail.display import body_of, heading_of
from infer.kits.mail.mailboxes import Mailboxes
from infer.kits.mail.message import Mail
from infer.kits.memory.display import look_up

CATEGORIES = {
    "important": "Important",
    "needs-reply": "Needs a reply",
    "invoice": "Invoices and accounting",
    "regular": "Regular",
    "review": "Review requests",
    "newsletter": "Newsletters and promotions",
}
MAIL_TOKENS, HISTORY_TOKENS, MEMORY_TOKENS = 5000, 1500, 500
HISTORY_MESSAGES, HISTORY_BYTES = 6, 64 << 10


class Verdict(NamedTuple):
    category: str
    summary: str


def summarise(ctx: Context, mail: Mail, wish: str) -> str:
    return _ask(ctx, "imap-summarize", _within([mail], MAIL_TOKENS), wish=wish)


def judge(ctx: Context, mails: list[Mail], recent: list[Mail]) -> Verdict:
    """`mails` have one sender. `recent` are the headers among which the history with that sender is found."""
    address = mails[0].sender.address
    memory = address and clipped(look_up(ctx.settings, ctx.user, f"contact:{address}"), MEMORY_TOKENS)
    history = _within(_history(ctx, mails, recent), HISTORY_TOKENS)
    text = ctx.prompts(
        "mail-sender", memory=memory or "None.", history=history or "None.", mail=_within(mails, MAIL_TOKENS)
    )
    return _verdict(_ask(ctx, "imap-digest", text))


def _history(ctx: Context, mails: list[Mail], recent: list[Mail]) -> list[Mail]:
    address, judged = mails[0].sender.address, {(mail.mailbox, mail.uid) for mail in mails}
    earlier = [mail for mail in recent if address in mail.addresses and (mail.mailbox, mail.uid) not in judged]
    uids: dict[str, list[int]] = {}
    for mail in earlier[-HISTORY_MESSAGES:]:
        uids.setdefault(mail.mailbox, []).append(mail.uid)
    return [mail for name in uids for mail in ctx.use(Mailboxes).read_all(name, uids[name], HISTORY_BYTES)]


def _within(mails: list[Mail], tokens: int) -> str:
    in_order = sorted(mails, key=lambda mail: (mail.arrived, mail.uid))
    texts = [f"Folder: {mail.mailbox}\n{heading_of(mail)}\n\n{body_of(mail)}" for mail in in_order]
    share = fair_share(list(map(tokens_in, texts)), tokens)
    return "\n\n---\n\n".join(clipped(text, share) for text in texts)


def _ask(ctx: Context, prompt: str, text: str, **fields: str) -> str:
    now = now_for(ctx.user).isoformat(timespec="minutes")
    if not (answer := ctx.ask_model(ctx.prompts(prompt, language=language_of(ctx), now=now, **fields), text).strip()):
        raise ToolError("The model gave no summary. Try again.")
    return answer


def _verdict(answer: str) -> Verdict:
    """An answer in another form is kept whole, as regular mail."""
    names = "|".join(name.replace("-", "[-_ ]") for name in CATEGORIES)
    form = rf"(?ais)\W*(?:category\W+)?({names})(?:/\w+)?[*`_ \r]*[\n:|.-][\s*]*(?:summary[*:]+)?(.+)"
    if not (match := re.fullmatch(form, answer)):
        return Verdict("regular", answer)
    return Verdict(re.sub("[_ ]", "-", match[1].lower()), match[2].strip())
