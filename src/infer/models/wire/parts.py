"""Pieces of a request that several wire formats build alike."""

from collections.abc import Iterable, Mapping

from infer.core.messages import Json
from infer.core.model import Request
from infer.core.tools import Tool
from infer.host.http import HttpRequest, json_bytes
from infer.models.endpoint import Endpoint


def reply_limit(endpoint: Endpoint, request: Request) -> int | None:
    """In tokens. None leaves it to the provider."""
    return request.max_tokens or endpoint.options.get("max_tokens")


def declared(tool: Tool, schema_key: str = "parameters") -> Json:
    return {"name": tool.name, "description": tool.description, schema_key: tool.parameters}


def without_none(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def bare(schema: Json) -> Json:
    """Vendors refuse the keyword that names a schema's dialect."""
    return {key: value for key, value in schema.items() if key != "$schema"}


def bearer(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def with_query(url: str, query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{query}"


def split_data_url(url: str) -> tuple[str, str]:
    """The media type and the base64 of `data:image/png;base64,...`."""
    head, _, data = url.removeprefix("data:").partition(",")
    return head.partition(";")[0], data


def merge_roles(messages: Iterable[Json], key: str) -> list[Json]:
    """Neighbours of one role joined by their lists under `key`. A message whose list is empty is left out."""
    merged: list[Json] = []
    for message in messages:
        if merged and merged[-1]["role"] == message["role"]:
            merged[-1][key] += message[key]
        elif message[key]:
            merged.append(message | {key: list(message[key])})
    return merged


def get(endpoint: Endpoint, url: str, headers: Mapping[str, str]) -> HttpRequest:
    """The entry's own headers replace ours, in whatever case they are spelled."""
    own = endpoint.options.get("headers") or {}
    replaced = {name.lower() for name in own}
    return HttpRequest(url, {name: value for name, value in headers.items() if name.lower() not in replaced} | own)


def post(endpoint: Endpoint, url: str, headers: Mapping[str, str], body: Json) -> HttpRequest:
    request = get(endpoint, url, {"Content-Type": "application/json", **headers})
    return request._replace(body=json_bytes(overlay(body, endpoint.options.get("extra_body") or {})))


def overlay(body: Json, changes: Mapping[str, object]) -> Json:
    """Objects are merged key by key, and null removes a field."""
    merged = dict(body)
    for key, value in changes.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = overlay(merged[key], value)
        else:
            merged[key] = value
    return merged
