"""Finding a model where the settings name none."""

import json
from collections.abc import Iterator

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, ModelError
from infer.host.http import Http, HttpError
from infer.models.choose import DEFAULT_FOR_URL, at_vendor
from infer.models.endpoint import Endpoint
from infer.models.failures import refusal
from infer.models.providers import LOCAL_SERVERS, PROVIDERS


def discover(settings: Settings) -> Iterator[tuple[str, str]]:
    """Each model at hand and why, the best first: servers on this machine, then providers with a key."""
    for vendor in LOCAL_SERVERS:
        try:
            served = chat_models(settings, at_vendor(settings, Endpoint(vendor, vendor, "", "")), seconds=1)
        except InferError:
            continue
        if served:
            yield f"{vendor}/{DEFAULT_FOR_URL if DEFAULT_FOR_URL in served else served[0]}", f"{vendor} is running"
    for vendor, provider in PROVIDERS.items():
        if provider.default_model and (variable := next(filter(settings.variable, provider.keys), None)):
            yield f"{vendor}/{provider.default_model}", f"{variable} is set"


def chat_models(settings: Settings, endpoint: Endpoint, seconds: float = 10) -> list[str]:
    """Those that a server lists, without the ones for embeddings."""
    return [model for model in list_models(settings, endpoint, seconds) or () if "embed" not in model]


def list_models(settings: Settings, endpoint: Endpoint, seconds: float = 10) -> list[str] | None:
    """None where the provider answers, but keeps no such list."""
    if not (request := endpoint.wire.models_request(endpoint)):
        return None
    http = Http(settings.env)
    try:
        with http.open(request, Cancel(), seconds) as response:
            body = response.read()
    except HttpError as error:
        raise ModelError(f"No reply from {endpoint.address}: {error}\nStart that server, or correct the URL.") from None
    finally:
        http.close()
    if response.status in (404, 405):
        return None
    if response.status != 200:
        raise refusal(endpoint, response.status, response.headers, body)
    try:
        listing = json.loads(body)
        if "data" in listing:
            return [str(model["id"]) for model in listing["data"] or ()]
        return (
            [str(model["name"]).removeprefix("models/") for model in listing["models"]] if "models" in listing else None
        )
    except (ValueError, LookupError, TypeError):
        raise ModelError(f"{endpoint.address} answers, but not with a list of models. Check the URL.") from None
