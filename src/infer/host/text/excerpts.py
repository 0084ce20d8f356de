"""Messages as plain text of a bounded size."""

from infer.core.messages import Message, calls_of, images_of, text_of
from infer.core.tokens import BYTES_PER_TOKEN, tokens_in

GAP = "\n[…]\n"


def speaker_of(message: Message) -> str:
    return f"result of {message.get('name', 'a tool')}" if message["role"] == "tool" else str(message["role"])


def flattened(message: Message) -> str:
    calls = (f"{call.name}({call.raw_arguments})" for call in calls_of(message))
    return "\n".join(filter(None, [text_of(message), *calls, *("[image]" for _ in images_of(message))]))


def clipped(text: str, tokens: int) -> str:
    """The start and the end of a text that is too long."""
    if tokens_in(text) <= tokens:
        return text
    data, half = text.encode(errors="replace"), max(int(tokens * BYTES_PER_TOKEN - len(GAP.encode())) // 2, 1)
    return data[:half].decode(errors="ignore") + GAP + data[-half:].decode(errors="ignore")


def fair_share(sizes: list[int], total: int) -> int:
    """The size to which the largest must be cut for all to fit in `total`."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - done)):
            return max(share, 0)
        total -= size
    return max(sizes, default=0)
