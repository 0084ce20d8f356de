"""Token counts where no provider has given any."""

import json

from infer.core.messages import Message, calls_of, images_of, text_of
from infer.core.model import Request

BYTES_PER_TOKEN = 3.5  # between prose and code; by bytes, so that other scripts are not counted too low
PER_IMAGE = 1200
PER_MESSAGE = 4


def tokens_in(text: str) -> int:
    return int(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def message_tokens(message: Message) -> int:
    texts = [text_of(message), *(part for call in calls_of(message) for part in call)]
    return PER_MESSAGE + sum(map(tokens_in, texts)) + PER_IMAGE * len(images_of(message))


def request_tokens(request: Request) -> int:
    tools = json.dumps([(tool.name, tool.description, tool.parameters) for tool in request.tools])
    return tokens_in(request.system + tools) + sum(map(message_tokens, request.messages))
