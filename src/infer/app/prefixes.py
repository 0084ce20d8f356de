"""Words such as /think at the start of a prompt, which apply to that prompt alone."""

from infer.core.messages import Json

PREFIXES: dict[str, Json] = {
    "/think": {"thinking": "on"},
    "/nothink": {"thinking": "off"},
    **{f"/think:{level}": {"thinking": level} for level in ("low", "medium", "high")},
}


def split_prefixes(typed: str) -> tuple[str, Json]:
    """The rest of what the user typed, and the keys that the prefixes give its message."""
    keys: Json = {}
    while (words := typed.split(maxsplit=1)) and words[0] in PREFIXES:
        keys |= PREFIXES[words[0]]
        typed = "".join(words[1:])
    return typed, keys
