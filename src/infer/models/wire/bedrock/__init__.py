"""Amazon Bedrock's ConverseStream."""

from urllib.parse import quote

from infer.core.model import Request
from infer.host.http import HttpRequest
from infer.models.endpoint import Endpoint
from infer.models.wire.bedrock.account import account_for
from infer.models.wire.bedrock.body import body_of
from infer.models.wire.bedrock.stream import decode
from infer.models.wire.parts import get, post

__all__ = ["decode", "encode", "models_request"]


def encode(endpoint: Endpoint, request: Request) -> HttpRequest:
    account = account_for(endpoint)
    located = endpoint._replace(url=endpoint.url or account.configured_url or account.url_of("bedrock-runtime"))
    url = located.url_of(f"/model/{quote(endpoint.model, safe='')}/converse-stream")
    return account.authorize(post(endpoint, url, {}, body_of(endpoint, request)), endpoint.key)


def models_request(endpoint: Endpoint) -> HttpRequest | None:
    """Models are listed by another service, which a URL for conversations says nothing about."""
    account = account_for(endpoint)
    if endpoint.url or account.configured_url:
        return None
    return account.authorize(get(endpoint, f"{account.url_of('bedrock')}/foundation-models", {}), endpoint.key)
