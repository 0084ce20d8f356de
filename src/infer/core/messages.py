"""Messages are plain OpenAI-shaped dicts, with the extra keys that docs/conversations.md lists."""

import json
import os
from typing import Any, NamedTuple

from infer.core.errors import ToolError

Json = dict[str, Any]
Message = dict[str, Any]


class Call(NamedTuple):
    id: str
    name: str
    raw_arguments: str

    @classmethod
    def of(cls, name: str, /, **arguments: Any) -> "Call":
        """A call that no provider has given an id."""
        return cls(f"call_{os.urandom(8).hex()}", name, json.dumps(arguments, ensure_ascii=False))

    @property
    def arguments(self) -> Json:
        try:
            arguments = json.loads(self.raw_arguments or "null", strict=False)
        except (ValueError, RecursionError) as error:
            raise ToolError(
                f"The arguments are not valid JSON ({error}); the output limit may have cut them off. Call again."
            ) from None
        if not isinstance(arguments, dict | None):
            raise ToolError("The arguments must be a JSON object. Send the call again.")
        return arguments or {}

    def as_json(self) -> Json:
        return {"id": self.id, "type": "function", "function": {"name": self.name, "arguments": self.raw_arguments}}


def user(text: str, **extra: Any) -> Message:
    """A message from the user. Extra keys that are empty are left out."""
    return {"role": "user", "content": text} | {key: value for key, value in extra.items() if value}


def nudge(text: str) -> Message:
    """A message from infer to the model, which fronts do not show."""
    return user(text, hidden=True)


def note(kind: str, text: str = "", **fields: Any) -> Message:
    """A fact about the conversation. It is logged, but never sent as it stands."""
    return {"role": "system", "content": text, "note": kind, **fields}


def text_of(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part["text"] for part in content if part.get("type") == "text")


def images_of(message: Message) -> list[str]:
    """The URLs of a message's images, whether in `images` or among the parts of its content."""
    content = message.get("content")
    parts = content if isinstance(content, list) else []
    return [
        *(part["image_url"]["url"] for part in parts if part.get("type") == "image_url"),
        *message.get("images", ()),
    ]


def calls_of(message: Message) -> list[Call]:
    calls = message.get("tool_calls") or ()
    return [Call(call["id"], call["function"]["name"], call["function"].get("arguments") or "") for call in calls]
