"""The people in ~/.infer/users.yaml."""

import json
import os
from contextlib import suppress
from pathlib import Path

from infer.core.context import Settings, User
from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.host.files import cached, write_private
from infer.host.settings.values import expand


def current_user(settings: Settings) -> User:
    """The one that `--user` names, or the only one. Among several, nobody is assumed."""
    users, name = all_users(settings), settings["user"]
    if not name:
        return next(iter(users.values())) if len(users) == 1 else User("", "", {})
    if name not in users:
        if is_guest(settings):
            return User(name, "", {})
        remedy = f"Choose one of: {', '.join(users)}." if users else "Add the name there, or leave out --user."
        raise UsageError(f"There is no user {name} in ~/.infer/users.yaml. {remedy}")
    return users[name]


def is_guest(settings: Settings) -> bool:
    """Whether the conversation is with a sender on a channel who has no entry."""
    channel, _, sender = settings.origin
    return bool(channel) and settings["user"] == f"{channel}:{sender}"


def is_kept_out(settings: Settings) -> bool:
    """Of what the daemon's operator has set up for their own use."""
    return is_guest(settings) and not settings["channels.share_with_guests"]


def unnamed_hint(settings: Settings) -> str:
    """For an error about a missing account, where the cause may be that nobody was named among several users."""
    users = all_users(settings)
    return f"Name a user with --user: {', '.join(users)}." if len(users) > 1 and not settings["user"] else ""


def first_user(settings: Settings) -> str:
    """Whose the conversations and memory outside `users/` are: the one who was alone in users.yaml, if any was.

    It is recorded, so that adding, removing or reordering people neither hides those nor hands them to another.
    """
    if not (names := list(all_users(settings))):
        return ""
    path = settings.home / ".infer/users-seen.json"
    seen = _read(path) if os.path.isfile(path) else {}
    first, later = seen.get("first", ""), seen.get("later", [])
    if not (isinstance(later, list) and all(isinstance(name, str) for name in (first, *later))):
        raise InferError(f'{path} must look like {{"first": "NAME", "later": ["NAME"]}}. Correct the file.')
    if len(names) == 1 and names[0] not in later:
        first = names[0]
    if (now := {"first": first, "later": sorted({*later, *names} - {first})}) != seen:
        with suppress(OSError):  # a home that cannot be written gains no conversations either
            write_private(path, json.dumps(now, ensure_ascii=False) + "\n")
    return str(first)


def all_users(settings: Settings) -> dict[str, User]:
    path = settings.home / ".infer/users.yaml"
    if not os.path.isfile(path):
        return {}

    def read() -> dict[str, dict[str, object]]:
        entries = {name: entry or {} for name, entry in _read(path).items()}
        for name, entry in entries.items():
            if not isinstance(entry, dict):
                raise InferError(f"{path}: {name} must be a user's name, with keys such as `timezone` below it.")
            _check_zone(path, name, entry)
        return entries

    written = cached(settings.home, "users", [path], read)
    entries = expand(written, lambda name, default: settings.env.get(name) or default or "")
    for name, entry in entries.items():
        if entry.get("timezone") != written[name].get("timezone"):
            _check_zone(path, name, entry)
    return {name: User(name, entry.get("timezone") or "", entry) for name, entry in entries.items()}


def _check_zone(path: Path, name: str, entry: Json) -> None:
    if not is_zone(str(zone := entry.get("timezone") or "")):
        raise InferError(f"{path}: {name} has the unknown timezone {zone}. Use a name such as Europe/Prague.")


def is_zone(name: str) -> bool:
    from zoneinfo import ZoneInfo

    try:
        return not name or "${" in name or bool(ZoneInfo(name))
    except (KeyError, ValueError, OSError):
        return False


def _read(path: Path) -> Json:
    from infer.host.files.documents import read_mapping

    return read_mapping(path)
