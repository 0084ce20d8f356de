"""A chat whose prompts are the protocol's content blocks."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from acp import schema

from infer.app.agent import Agent
from infer.app.chat import Chat
from infer.app.slash.table import COMMANDS
from infer.app.typed.mentions import with_attachments
from infer.core.errors import UsageError
from infer.core.messages import Message, user
from infer.core.slash import SlashCommand

LEFT_TO_THE_EDITOR = ("exit", "new", "clear", "conversations", "fork")  # a session is one conversation for good


class EditorChat(Chat):
    def __init__(self, agent: Agent) -> None:
        super().__init__(agent, (each._replace(run=_decline) for each in COMMANDS if not _is_offered(each)))
        self.reply: Message = {}  # the model's last, if the latest prompt reached it
        self._attachments: list[Message] = []

    def take(self, blocks: Sequence[Any]) -> str:
        """As `submit`. Only typed words and links can be a command or mention a file."""
        parts = [_part(block) for block in blocks]
        typed = "".join(part for part in parts if isinstance(part, str))
        self.reply, self._attachments = {}, [part for part in parts if isinstance(part, dict)]
        if self._attachments and not typed.strip():
            self.send(user(""))
            return ""
        return self.submit(typed)

    def send(self, prompt: Message) -> Message:
        self.reply = super().send(prompt | with_attachments(prompt, self._attachments))
        return self.reply


def advertised(chat: Chat | None) -> schema.AvailableCommandsUpdate:
    commands = [
        schema.AvailableCommand.model_validate(
            {"name": each.names[0], "description": each.help, "input": {"hint": each.usage} if each.usage else None}
        )
        for each in dict.fromkeys(chat.commands.values() if chat else COMMANDS)
        if _is_offered(each)
    ]
    return schema.AvailableCommandsUpdate(available_commands=commands)


def _is_offered(command: SlashCommand) -> bool:
    return command.names[0] not in LEFT_TO_THE_EDITOR


def _decline(chat: Chat, text: str) -> str:
    return "Begin, switch and close conversations with your editor's own controls."


def _part(block: object) -> str | Message:
    """Words, or an attachment."""
    match block:
        case schema.TextContentBlock(text=text):
            return text
        case schema.ResourceContentBlock(uri=uri, name=name):
            return f' @"{path}" ' if (path := _path(uri)) else f" [{name}]({uri}) "
        case schema.ImageContentBlock(mime_type=kind, data=data):
            return _image(kind, data)
        case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents(uri=uri, text=text)):
            name = _path(uri) + "".join(uri.partition("#")[1:]) if _path(uri) else uri  # the fragment names lines
            return user(f'<file path="{name}">\n{text}\n</file>', outside=uri * uri.startswith(("http:", "https:")))
        case schema.EmbeddedResourceContentBlock(
            resource=schema.BlobResourceContents(mime_type=str(kind), blob=data)
        ) if kind.startswith("image/"):
            return _image(kind, data)
        case schema.EmbeddedResourceContentBlock(resource=resource) if path := _path(resource.uri):
            return f' @"{path}" '
    raise UsageError("Only text, images and files can be attached. Send the prompt without the audio or binary part.")


def _image(kind: str, data: str) -> Message:
    return user("", images=[f"data:{kind};base64,{data}"])


def _path(uri: str) -> str:
    return unquote(urlsplit(uri).path) if uri.startswith("file:") else ""
