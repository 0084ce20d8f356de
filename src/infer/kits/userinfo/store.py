"""The file holds a section for each user."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from infer.core.context import Settings, User
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.files import locked, read_text, write_private
from infer.host.users import all_users, first_user
from infer.host.users.personal import place_of

NAMELESS = "default"


def entries_of(settings: Settings, user: User) -> dict[str, Json]:
    return _section(settings, user, _read(settings, user))


@contextmanager
def editing(settings: Settings, user: User) -> Iterator[dict[str, Json]]:
    with locked(settings.home / ".infer/cache/userinfo.lock"):
        content = _read(settings, user)
        yield _section(settings, user, content)
        text = json.dumps(content, ensure_ascii=False, indent=2) + "\n"
        write_private(place_of("userinfo", settings, user), text.encode(errors="replace"))


def listed(entries: dict[str, Json]) -> str:
    return "\n".join(f"  {key}: {entry.get('value', '')}" for key, entry in entries.items())


def _read(settings: Settings, user: User) -> dict[str, dict[str, Json]]:
    path = place_of("userinfo", settings, user)
    try:
        content = json.loads((read_text(path).strip() if path.exists() else "") or "{}")
    except json.JSONDecodeError as error:
        raise InferError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}). Correct the file.") from None
    if not _holds_objects(content) or not all(map(_holds_objects, content.values())):
        raise InferError(f'{path} must look like {{"USER": {{"KEY": {{"value": "TEXT"}}}}}}. Correct the file.')
    return dict(content)


def _holds_objects(value: object) -> bool:
    return isinstance(value, dict) and all(isinstance(each, dict) for each in value.values())


def _section(settings: Settings, user: User, content: dict[str, dict[str, Json]]) -> dict[str, Json]:
    """The first user keeps what they had before they had a name, or before they left it behind."""
    name = user.name or NAMELESS
    if name not in content and user.name in ("", first_user(settings)):
        if NAMELESS in content:
            name = NAMELESS
        elif len(content) == 1 and not all_users(settings):
            (name,) = content
    return content.setdefault(name, {})
