"""What an agent hands back: text and data inline, and files in the workspace."""

import json
import re
import zlib
from collections.abc import Iterable
from mimetypes import guess_extension
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from a2a.types import Part
from google.protobuf.json_format import MessageToDict

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.http import origin
from infer.kits.received import save_new

FOLDER = "a2a-artifacts"
LARGEST = 50 * 2**20


class Artifacts:
    def __init__(self, ctx: Context, agent: Json, http: httpx.AsyncClient) -> None:
        self._ctx, self._workspace, self._agent, self._http = ctx, ctx.workspace.resolve(), agent, http

    async def text_of(self, parts: Iterable[Part], task_id: str) -> str:
        return "\n".join([await self._text(part, task_id) for part in parts])

    async def _text(self, part: Part, task_id: str) -> str:
        kind, agent = part.WhichOneof("content"), self._agent
        if kind == "data":
            return json.dumps(MessageToDict(part.data), ensure_ascii=False)
        if kind not in ("raw", "url"):
            return str(part.text)
        if kind == "url" and origin(part.url) not in {origin(agent["url"]), origin(agent["artifacts_url"])} - {None}:
            return f"[File on another server, not downloaded: {part.url}]"
        name = part.filename or urlsplit(part.url).path or f"file{guess_extension(part.media_type) or ''}"
        try:
            content = part.raw if kind == "raw" else await self._download(part.url)
            return f"[File saved as {self._save(task_id, name, content).relative_to(self._workspace)}]"
        except (OSError, ToolError, httpx.HTTPError) as error:
            return f"[File {name} was not saved: {error}]"

    async def _download(self, url: str) -> bytes:
        request, content = self._http.build_request("GET", url), bytearray()
        if origin(url) != origin(self._agent["url"]):
            for header in self._agent["headers"]:
                del request.headers[header]
        response = await self._http.send(request, stream=True)
        try:
            async for chunk in response.raise_for_status().aiter_bytes():
                content += chunk
                if len(content) > LARGEST:
                    raise OSError(f"it is larger than {LARGEST >> 20} MiB")
        finally:
            await response.aclose()
        return bytes(content)

    def _save(self, task_id: str, name: str, content: bytes) -> Path:
        """Names are a stranger's. No file is replaced and no link is followed."""
        path = self._workspace / FOLDER / _plain(task_id) / _plain(name)
        if path.resolve() != path:
            raise OSError(f"its place in {FOLDER} is a link")
        if path.exists() and path.read_bytes() != content:
            path = path.with_stem(f"{path.stem}-{zlib.crc32(content):08x}")
        if not path.exists():
            save_new(self._ctx, str(path), content)
        return path


def _plain(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name.rpartition("/")[2], flags=re.ASCII)[-100:].lstrip(".-") or "file"
