"""The mail digest. The model sees it with the next prompt."""

from infer.app.chat import Chat
from infer.core.messages import user
from infer.core.slash import Formatted
from infer.kits.mail import digest, hours_in


def mail(chat: Chat, text: str) -> str:
    ctx, hours = chat.ctx, hours_in(text)
    with chat.agent.holding_log():
        written = digest(ctx, hours)
        ctx.record(user(f"/mail {hours:g}\n{ctx.prompts('mail-outside')}\n\n{written}", hidden=True, outside="/mail"))
    return Formatted(written)
