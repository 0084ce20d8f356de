"""Words such as /think at the start of a prompt, which apply to that prompt alone."""

from infer.app.agent import Agent
from infer.core.messages import Json

PREFIXES: dict[str, Json] = {
    "/think": {"thinking": "on"},
    "/nothink": {"thinking": "off"},
    **{f"/think:{level}": {"thinking": level} for level in ("low", "medium", "high")},
}


def split_prefixes(agent: Agent, typed: str) -> tuple[str, Json]:
    """The rest of what the user typed, and the keys that the prefixes give its message."""
    keys: Json = {}
    while typed.startswith("/") and (
        found := _own(typed) or next(filter(None, agent.extensions.each("prefix", typed)), None)
    ):
        typed, more = found
        keys = joined(keys, more)
    return typed, keys


def _own(typed: str) -> tuple[str, Json] | None:
    word, *rest = typed.split(maxsplit=1)
    return ("".join(rest), PREFIXES[word]) if word in PREFIXES else None


def joined(keys: Json, more: Json) -> Json:
    """Lists add up, so that `/skills a /skills b` loads both."""
    return keys | {
        key: [*keys.get(key, ()), *value] if isinstance(value, list) else value for key, value in more.items()
    }
