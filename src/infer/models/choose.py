"""From the settings to the model that is meant."""

from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.host.http import origin
from infer.models.endpoint import Endpoint
from infer.models.providers import ALIASES, PROVIDERS, SUBSCRIPTIONS

DEFAULT_FOR_URL = "gemma4:latest"


def configured_name(settings: Settings) -> str:
    """The model that the settings ask for, or "" if they leave it open."""
    return str(
        settings["agent.model"] or (DEFAULT_FOR_URL if _url(settings)[0] else min(settings["models"], default=""))
    )


def embedded_source(settings: Settings, name: str) -> str | None:
    """What the embedded server is to load, where "" is its default; None if `name` is some other model."""
    if name[:6] not in ("local", "local:", "local/") or name in settings["models"] or url_is_binding(settings):
        return None
    return name[6:]


def endpoint_for(settings: Settings, name: str) -> Endpoint:
    url, key = _url(settings)
    if name in settings["models"] and not url_is_binding(settings):
        return _named(settings, name)
    if url:
        return Endpoint(name, "openai-compatible", name, _checked(url), key)
    vendor, _, model = name.partition("/")
    vendor = ALIASES.get(vendor, vendor)
    if not model or not (vendor in PROVIDERS or vendor in _from_plugins(settings)):
        vendor, model = "ollama", name
    return at_vendor(settings, Endpoint(name, vendor, model, "", key if _is_passed(settings, "api_key") else ""))


def _from_plugins(settings: Settings) -> dict[str, str]:
    from infer.models.plugins import declared

    return declared(settings)


def _url(settings: Settings) -> tuple[str, str]:
    if settings["url"] or settings["gateway.run"] or not settings["gateway.url"]:
        return settings["url"], settings["api_key"]
    return settings["gateway.url"].rstrip("/").removesuffix("/v1") + "/v1", settings["gateway.api_key"]


def url_is_binding(settings: Settings) -> bool:
    """With -u or INFER_URL every name goes to that URL. One in a file yields to named models and to `local`."""
    return bool(settings["url"]) and _is_passed(settings, "url")


def _is_passed(settings: Settings, key: str) -> bool:
    """Whether a flag or a variable gave the value, rather than a file."""
    return settings.strength(key) > 0 and not settings.source(key).startswith("/")


def _named(settings: Settings, name: str) -> Endpoint:
    entry = settings["models"][name]
    vendor = ALIASES.get(entry["provider"].lower(), entry["provider"].lower()) or "openai-compatible"
    if vendor not in PROVIDERS and vendor not in _from_plugins(settings):
        known = sorted({*PROVIDERS, *SUBSCRIPTIONS, *_from_plugins(settings)})
        raise UsageError(f"models.{name}.provider is {vendor!r}. Providers: {', '.join(known)}.")
    url, model = entry["base_url"] or entry["api_base"], entry["model"] or entry["deployment_name"] or name
    return at_vendor(settings, Endpoint(name, vendor, model, url, entry["api_key"], entry))


def at_vendor(settings: Settings, endpoint: Endpoint) -> Endpoint:
    """The endpoint with what it leaves open filled in from its provider's row."""
    if endpoint.vendor not in PROVIDERS:
        from infer.models.plugins import row_of

        endpoint = endpoint._replace(own_row=row_of(settings, endpoint.vendor))
    provider = endpoint.provider
    key = endpoint.key or next(filter(None, map(settings.variable, provider.keys)), "")
    endpoint = endpoint._replace(key=key, env=settings.env)
    if endpoint.vendor == "bedrock":
        return endpoint  # its URL and credentials come from the AWS configuration
    url = endpoint.url or settings.env.get(provider.url_variable, "")
    if provider.keys and not key and not url:
        raise InferError(f"No key for {endpoint.vendor}. Set {provider.keys[0]} in the environment or in .env.")
    if endpoint.vendor == "ollama" and url and "://" not in url:
        url = f"http://{url.replace('0.0.0.0', 'localhost')}" + ":11434" * (":" not in url)  # as OLLAMA_HOST allows
    try:
        url = url or provider.url.format_map(settings.env)
    except KeyError as variable:
        raise InferError(
            f"{endpoint.name} needs the variable {variable.args[0]}, or a base_url under `models`."
        ) from None
    if not url:
        raise UsageError(f"{endpoint.name} needs a base_url under `models`.")
    endpoint = endpoint._replace(url=_checked(url))
    return _at_azure(endpoint) if endpoint.vendor == "azure" else endpoint


def _at_azure(endpoint: Endpoint) -> Endpoint:
    from urllib.parse import quote

    resource = endpoint.url.rstrip("/").removesuffix("/v1").removesuffix("/openai")
    deployment = endpoint.options.get("deployment_name") or endpoint.model
    version = endpoint.options.get("api_version")
    path = f"deployments/{quote(deployment, safe='')}?api-version={quote(version, safe='')}" if version else "v1"
    extra_body = {"model": deployment} | endpoint.options.get("extra_body", {})
    return endpoint._replace(url=f"{resource}/openai/{path}", options={**endpoint.options, "extra_body": extra_body})


def _checked(url: str) -> str:
    if not origin(url):
        raise UsageError(f"{url!r} is not a URL such as http://localhost:11434/v1.")
    return url
