"""What a server sends, as text of a bounded size and images."""

from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.tools import Result
from infer.host.files.attachments import MAX_IMAGE, image_type
from infer.host.text.excerpts import clipped

MOST_IMAGES = 8


def result_of(ctx: Context, blocks: Iterable[Json], *, error: bool = False) -> Result:
    """`blocks` are the parts of a tool's result or a prompt, or the contents of a resource."""
    texts: list[str] = []
    images: list[str] = []
    for block in blocks:
        part = block.get("resource") or block
        data = part.get("data") or part.get("blob")
        if not data:
            texts.append(part["text"] if "text" in part else link(part))
        elif len(images) < MOST_IMAGES and (image := _image(data)):
            images.append(image)
        else:
            texts.append(f"[{part.get('mimeType', 'binary data')}, about {len(data) * 3 // 4} bytes, not shown]")
    text = "\n".join(texts) or ("[image]" if images else "(no output)")
    return Result(clipped(text, ctx.settings["mcp.max_output_tokens"]), error, images)


def link(resource: Json) -> str:
    return " - ".join(filter(None, map(resource.get, ("uri", "uriTemplate", "name", "description"))))


def _image(encoded: str) -> str:
    """A data URL, if providers would take it: one that they refuse would spoil every later request."""
    with suppress(ValueError):
        data = b64decode(encoded, validate=True)
        if (kind := image_type(data)) and len(data) <= MAX_IMAGE:
            return f"data:image/{kind};base64,{encoded}"
    return ""
