"""Where a user's memory and userinfo are, and whether they are switched on."""

from pathlib import Path

from infer.core.context import Settings, User
from infer.host.conversations.store import id_for
from infer.host.users import all_users, first_user

PLACES = {"memory": "memory.dir", "userinfo": "userinfo.file"}


def is_switched_on(kind: str, settings: Settings, user: User) -> bool | None:
    """None where nobody has said."""
    key = PLACES[kind]
    if _is_flagged(settings, key):
        return bool(settings[key] != "off")
    enabled: bool | None = settings[f"{kind}.enabled"]
    own = user.details.get(kind)
    if enabled is False or own is False or (own or settings[key]) == "off":
        return False
    return True if own else enabled


def place_of(kind: str, settings: Settings, user: User) -> Path:
    key = PLACES[kind]
    if _is_flagged(settings, key):
        return settings.path(key)
    if own := _own_place(kind, settings, user):
        return own
    if kind == "memory" and user.name not in ("", first_user(settings)):
        return settings.path(key) / "users" / id_for(user.name)
    return settings.path(key)


def all_places(settings: Settings) -> list[str]:
    """Everybody's, whether or not this conversation uses them."""
    shared = [settings.path(key) for key in PLACES.values() if settings[key] != "off"]
    own = [_own_place(kind, settings, user) for user in all_users(settings).values() for kind in PLACES]
    return [str(place) for place in (*shared, *own) if place]


def _is_flagged(settings: Settings, key: str) -> bool:
    return settings.source(key) == "a flag"


def _own_place(kind: str, settings: Settings, user: User) -> Path | None:
    """A relative path starts at the home folder, so that it means the same in every workspace."""
    name = user.details.get(kind)
    return settings.home / name.removeprefix("~/") if isinstance(name, str) and name not in ("", "off") else None
