"""Screenshots, as they enter the context and as they leave it."""

from io import BytesIO
from typing import TYPE_CHECKING

from infer.core.context import Context, Settings
from infer.core.messages import Message, note
from infer.core.model import Request
from infer.core.rules import Rule, SendRequest
from infer.host.files.attachments import data_url
from infer.kits.desktop.display import Size

if TYPE_CHECKING:
    from PIL.Image import Image

TOOL = "get_latest_screenshot"


def encoded(picture: "Image", size: Size, settings: Settings) -> str:
    kind, file = settings["computer_use.screenshot.format"], BytesIO()
    picture.convert("RGB").resize(size).save(file, kind, quality=settings["computer_use.screenshot.quality"])
    return data_url(f"image/{kind}", file.getvalue())


class MaskOldScreenshots(Rule):
    """Several at a time, since each mask breaks the provider's cache."""

    def around_request(self, ctx: Context, request: Request, proceed: SendRequest) -> Message:
        keep = max(ctx.settings["computer_use.screenshot.keep"], 1)
        shown = [entry for entry, message in ctx.log.rows if message.get("name") == TOOL and message.get("images")]
        if len(shown) > 2 * keep and not request.aside:
            names = map(ctx.log.name_of, shown[:-keep])
            ctx.record(note("mask", texts=dict.fromkeys(names, ctx.prompts("screenshot-masked"))))
        return proceed(request)
