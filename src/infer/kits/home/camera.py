"""Snapshots, which only the REST API gives."""

from contextlib import closing

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.files.attachments import MAX_IMAGE, data_url, image_type
from infer.host.http import Http, HttpRequest
from infer.kits.home.server import server_of


def snapshot(ctx: Context, camera: str) -> str:
    """As a data URL."""
    server = server_of(ctx)
    request = HttpRequest(
        f"{server.url}/api/camera_proxy/{camera}",
        {"Authorization": f"Bearer {server.token}"},
        seconds=server.seconds,
        max_body=MAX_IMAGE,
        may_connect=lambda address: True,  # directly, as the WebSocket does: a proxy could read the token
    )
    with closing(Http(ctx.settings.env)) as http, http.open(request, ctx.cancel, server.seconds) as response:
        image = response.read()
    if not (kind := image_type(image)):
        raise ToolError(f"{camera} gave no PNG, JPEG, GIF or WebP image (HTTP {response.status}). It may be off.")
    return data_url(f"image/{kind}", image)
