"""A request as --request-debug shows it."""

import json
import re

from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint

PLAIN_HEADERS = ("content-type", "accept", "anthropic-version", "anthropic-beta")


def describe_request(endpoint: Endpoint, request: HttpRequest) -> str:
    headers = {name: value if name.lower() in PLAIN_HEADERS else "[hidden]" for name, value in request.headers.items()}
    body = json.dumps(json.loads(request.body or b"{}"), indent=2, ensure_ascii=False)
    body = re.sub(r"[A-Za-z0-9+/_-]{200,}=*", lambda run: f"[{len(run[0])} characters of base64]", body)
    body = re.sub(r"(?<=;base64,)[A-Za-z0-9+/]+=*", "[base64]", body)
    lines = [f"POST {endpoint._replace(url=request.url).address}", *map(": ".join, headers.items()), body]
    return "\n".join(lines).replace(endpoint.key, "[hidden]") if len(endpoint.key) >= 8 else "\n".join(lines)
