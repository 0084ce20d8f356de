"""The news in a chat. The model sees the digest with the next prompt."""

from infer.app.chat import Chat
from infer.core.messages import user
from infer.core.slash import Formatted
from infer.kits.news import digest


def news(chat: Chat, text: str) -> str:
    ctx = chat.ctx
    with chat.agent.holding_log():
        written = digest(ctx, text)
        ctx.record(user(ctx.prompts("news-digest", digest=written), hidden=True, outside="/news"))
    return Formatted(written)
