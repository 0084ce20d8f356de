"""Photos, videos, voice messages and documents that arrive in a chat, and images that go to it."""

from base64 import b64decode
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from infer.app.agent import Agent
from infer.app.typed.mentions import attach
from infer.core.channels import Attachment, Channel
from infer.core.context import Context
from infer.core.errors import InferError, ToolError
from infer.core.folds import sources_of
from infer.core.messages import Message, images_of, note, text_of, user
from infer.core.tools import Effect, Tool, tool
from infer.host.channels.files import plain_name
from infer.host.conversations.store import id_for
from infer.host.files import write_private
from infer.host.files.attachments import read_image
from infer.host.sandbox.boundary import Boundary

INBOX, PHOTOS = "inbox", "inbox/photos"
LONGEST_SHOWN = 30_000  # bytes; the model reads a longer document in parts


def received(ctx: Context, channel: Channel, attachment: Attachment, label: str) -> Message:
    """Save it in the workspace, and give what the model gets of it. `label` keeps namesakes apart."""
    if attachment.kind == "voice":
        return _spoken(ctx, channel.download(attachment), plain_name(attachment.name))
    folder = PHOTOS if attachment.kind == "photo" else INBOX
    name = f"{folder}/{id_for(f'{label}-{plain_name(attachment.name)}')}"
    path = _in_workspace(ctx, name)
    write_private(path, channel.download(attachment))
    if attachment.kind == "photo":
        return attach(path, name)
    if attachment.kind == "video":
        from infer.kits.video import attach_video

        return attach_video(ctx, path)
    parts = [user(ctx.prompts("channel-file", path=name))]
    if path.stat().st_size <= LONGEST_SHOWN:
        with suppress(InferError):  # it is binary
            parts.append(attach(path, name))
    return combined(parts) | {"outside": f"the file {name}"}


def _spoken(ctx: Context, audio: bytes, name: str) -> Message:
    """Messengers record in Ogg. Anything else was sent as a file, which a stranger may have made."""
    from infer.host.speech.transcribe import transcribe

    return user(transcribe(ctx, audio, name), outside="" if audio.startswith(b"OggS") else f"the file {name}")


def combined(parts: list[Message]) -> Message:
    keys = {key: value for part in parts for key, value in part.items() if key not in ("role", "content")}
    gathered = {"images": [image for part in parts for image in images_of(part)], "outside": sources_of(*parts)}
    return user("\n\n".join(map(text_of, parts)), **keys | gathered)


def drop_old_photos(agent: Agent) -> None:
    """Beyond `channels.image_retention`, from the workspace and from what the model sees."""
    ctx, kept = agent.ctx, agent.settings["channels.image_retention"]
    saved = sorted(_in_workspace(ctx, PHOTOS).glob("*.*"), key=lambda path: path.lstat().st_mtime, reverse=True)
    for path in saved[kept:]:
        with suppress(OSError):
            path.unlink()
    with agent.holding_log():
        texts = {}
        for entry, message in reversed(ctx.log.rows):
            if message["role"] == "user" and (images := images_of(message)) and "video" not in message:
                if kept <= 0:
                    texts[ctx.log.name_of(entry)] = f"{text_of(message)}\n{ctx.prompts('channel-image-dropped')}"
                kept -= len(images)
        if texts:
            ctx.record(note("mask", texts=texts))


def image_sender(channel: Channel, chat: str) -> Tool:
    @tool(Effect.READS)  # it goes to the user alone, which needs no approval
    def send_image(
        ctx: Context, path: Annotated[str, "without one, the latest image that a tool gave"] = "", caption: str = ""
    ) -> str:
        """Show the user an image."""
        url = read_image(Path(ctx.use(Boundary.of).may_read(path))) if path else _latest_image(ctx)
        channel.send_image(chat, b64decode(url.partition(",")[2]), caption)
        return "Sent."

    return send_image


def _latest_image(ctx: Context) -> str:
    results = (message for message in reversed(ctx.log.context) if message["role"] == "tool")
    if url := next((url for result in results for url in reversed(images_of(result)) if url.startswith("data:")), ""):
        return url
    raise ToolError("No tool has given an image. Give a path.")


def _in_workspace(ctx: Context, name: str) -> Path:
    """A command may have left a link there, and the daemon is in no sandbox."""
    path = (ctx.workspace / name).resolve()
    if not path.is_relative_to(ctx.workspace.resolve()):
        raise InferError(f"{name} links out of your workspace. Have the link removed, and send the file again.")
    return path
