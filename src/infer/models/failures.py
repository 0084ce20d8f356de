"""What a provider's error means, and what the user can do about it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from infer.core.errors import ContextOverflow, ModelError, ModelUnavailable, ReplayRefused
from infer.models.endpoint import Endpoint

OVERFLOW = (
    r"prompt (is )?too long|exceeds the context window|maximum (context|prompt) length|input token count.*exceeds"
    r"|available context size|input is too long|input tokens exceeded|reduce the length|context_length_exceeded"
    r"|exceeds the context length|longer than the context length|exceeded model token limit|request_too_large"
)
SPENT = r"insufficient[_ ](quota|balance|credits)|credit balance|billing_hard_limit|usage_limit_reached"
BAD_KEY = r"api[ _-]?key|security token|unauthori[sz]ed"
NO_TOOLS = r"does not support tools|support tool use|tool (use|calling) is not supported|tools? (is|are) not supported"
TOOLS_OFF = r"requires --jinja|--enable-auto-tool-choice"
STALE_REPLAY = r"signature|encrypted[ _]content|thinking.{0,40}block"
MISTAKEN = r"invalid_request_error|invalid_argument|validationException|invalid_prompt"
MAX_REASON = 400


def refusal(endpoint: Endpoint, status: int, headers: Mapping[str, str], body: bytes) -> ModelError:
    """The error for a response whose status is not 200."""
    text = body.decode(errors="replace")
    try:
        error = json.loads(text)
    except (ValueError, RecursionError):
        error = re.sub(r"<[^<>]*>", " ", text[:4000])
    if location := headers.get("location"):
        error = f"It points to {location}; use that URL."
    return failure(endpoint, error, status, _wait(headers, text))


def failure(endpoint: Endpoint, error: Any, status: int = 0, wait: float | None = None) -> ModelError:
    """The error for a provider's error object. One from inside a stream has no status."""
    whole = json.dumps(error)
    reason = " ".join(_reason(error).split())[:MAX_REASON].rstrip(".") or "no reason given"
    if len(endpoint.key) >= 8:
        reason = reason.replace(endpoint.key, "[the key]")
    said = f"{endpoint.name} failed{f' with HTTP {status}' if status else ''}: {reason}."

    def mentions(pattern: str) -> bool:
        return bool(re.search(pattern, whole, re.IGNORECASE))

    status = status or _inner_status(whole) or (400 if mentions(MISTAKEN) else 500)
    if mentions(SPENT) or status == 402:
        return ModelError(
            f"{said}\nThe account's quota is spent. Add credit, or pick another model with -m."
        ).in_general()
    if status != 429 and mentions(OVERFLOW):
        return ContextOverflow(f"{said}\nSend less, or pick a model with a larger context with -m.")
    if status == 400 and mentions(STALE_REPLAY):
        return ReplayRefused(said)
    if mentions(NO_TOOLS):
        return ModelError(
            f"model '{endpoint.model}' does not support tool use. Pick another model with -m."
        ).in_general()
    if status in (408, 409, 429) or (status >= 500 and not mentions(TOOLS_OFF)) or mentions("tool_use_failed"):
        return ModelUnavailable(said, wait)
    if status == 401 or (status in (400, 403) and mentions(BAD_KEY)):
        if endpoint.vendor == "bedrock" and not endpoint.key:
            return ModelError(
                f"{said}\nCheck the key of the AWS profile, or sign in again with `aws sso login`."
            ).in_general()
        variable = next(iter(endpoint.provider.keys), "INFER_API_KEY")
        return ModelError(f"{said}\nCheck the key: {variable}, -k, or api_key in the settings.").in_general()
    if status == 404:
        return ModelError(f"{said}\nCheck the model's name and the URL, {endpoint.address}.").in_general()
    return ModelError(said)


def _reason(error: Any) -> str:
    if isinstance(error, list):
        return "; ".join(map(_reason, error))
    if not isinstance(error, dict):
        return str(error or "")
    reason = next((error[key] for key in ("error", "message", "Message", "detail", "msg") if error.get(key)), None)
    upstream = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    return (_reason(reason) if reason else json.dumps(error)) + (f": {upstream}" if upstream else "")


def _inner_status(whole: str) -> int:
    found = re.search(r'"(?:code|status|status_code)": "?([45]\d\d)\b', whole)
    return int(found[1]) if found else 0


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that the server asks for: in a header, as a number or a date, or in Gemini's retryDelay."""
    from email.utils import mktime_tz, parsedate_tz

    number = r"\d+(?:\.\d+)?"
    after = headers.get("retry-after", "")
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, after):
        return float(after)
    with suppress(ValueError, OverflowError):  # a year that no calendar has
        if date := parsedate_tz(after):
            return max(mktime_tz(date) - time.time(), 0)
    delay = re.search(rf'"retryDelay":\s*"({number})s"', body)
    return float(delay[1]) if delay else None
