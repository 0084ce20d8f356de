"""A conversation as one prompt, for a program that was not there when it began."""

import json

from infer.core.context import Prompts
from infer.core.messages import Json, Message, calls_of


def as_prompt(messages: list[Message], prompts: Prompts) -> Message:
    """Messages are retold as JSON, so that no text in a result can pass for a message of the user's."""
    if all(message["role"] == "user" for message in messages):
        text = "\n\n".join(message["content"] for message in messages)
    else:
        lines = (json.dumps(_retold(message), ensure_ascii=False) for message in messages)
        text = prompts("retelling", messages="\n".join(lines))
    return {"role": "user", "content": text, "images": [url for each in messages for url in each.get("images", ())]}


def _retold(message: Message) -> Json:
    fields = {key: message.get(key) for key in ("role", "name", "error", "content")}
    fields["calls"] = [{"name": call.name, "arguments": call.arguments} for call in calls_of(message)]
    fields["images"] = len(message.get("images", ()))
    return {key: value for key, value in fields.items() if value}
