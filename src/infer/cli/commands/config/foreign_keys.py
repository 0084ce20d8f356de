"""Keys of inference-gateway that have no meaning here. Its users' scripts still set them and read them back."""

import json
from typing import Any

from infer.host.files.documents import read_mapping
from infer.host.settings.keys import Key
from infer.host.settings.layers import Settings
from infer.host.settings.places import user_files
from infer.host.settings.values import MASK


def is_secret(key: Key) -> bool:
    return key[:2] == ("storage", "d1")


def masked(key: Key, value: Any) -> Any:
    return MASK if value and is_secret(key) else value


def typed(text: str) -> Any:
    """No row gives the kind, so a switch or a number is known by its look."""
    return json.loads(text) if text in ("true", "false") else int(text) if text.isdecimal() else text


def saved_value(settings: Settings, key: Key) -> Any:
    """From the strongest file that has it."""
    for path, section in reversed([*user_files(settings.home), *settings.project.files]):
        value: Any = read_mapping(path) if key[: len(section)] == section else None
        for name in key[len(section) :]:
            value = value.get(name) if isinstance(value, dict) else None
        if value is not None:
            return masked(key, value)
    return None
