"""Carrying ai-webfetch's users, with what it remembers of each."""

from functools import partial
from pathlib import Path

from infer.app.importing.move import KEPT, Item, Move, reading
from infer.core.context import Settings, User
from infer.core.messages import Json
from infer.host.files.documents import read_mapping
from infer.host.settings.editing import write_setting
from infer.host.settings.places import SettingsFile, absolute
from infer.host.users import all_users, is_zone
from infer.host.users.personal import is_switched_on
from infer.kits.memory.store import Memory
from infer.kits.userinfo.store import editing, entries_of


def carry_users(move: Move, users: dict[str, Json], folder: Path) -> None:
    """Their memory and userinfo go to infer's usual places, so that it never writes to ai-webfetch's."""
    path = move.folder / "users.yaml"
    ours = read_mapping(path) if path.exists() else {}
    hint = "choose with --user" if len(ours | users) > 1 else ""
    for name, theirs in users.items():
        entry = {key: key in RECORDS or value for key, value in theirs.items() if value not in (None, "", {})}
        entry = _own_zone(move, name, theirs, folder) | entry
        existing = (ours[name] or {}) if name in ours else None
        move.carry(f"user {name}", entry, existing, partial(_write_user, move, path, name, entry), hint)
    for name, theirs in users.items():  # where memory lies depends on how many users there are
        user = all_users(move.own).get(name) or User(name, "", {})
        for kind in filter(theirs.get, RECORDS):
            file_name, bring = RECORDS[kind]
            file = absolute(theirs[kind], move.own.home, folder) / file_name
            if not file.is_file():
                move.leave(f"{kind} of {name}", f"there is no file {file}")
            elif is_switched_on(kind, move.own, user) is False:
                move.leave(f"{kind} of {name}", f"you have switched {kind} off")
            else:
                with reading(file) as content:
                    bring(move, user, content)


def _own_zone(move: Move, name: str, theirs: Json, folder: Path) -> Json:
    """There it is one of the notes for the model. Here the tools go by it too."""
    if not theirs.get("userinfo"):
        return {}
    with reading(absolute(theirs["userinfo"], move.own.home, folder)) as content:
        zone = ((content.get(name) or {}).get("timezone") or {}).get("value")
        return {"timezone": zone} if zone and is_zone(zone) else {}


def _write_user(move: Move, path: Path, name: str, entry: Json) -> None:
    if not entry:
        write_setting(move.own, SettingsFile(path), (name,), {})
    for key, value in entry.items():
        write_setting(move.own, SettingsFile(path), (name, key), value)


def _bring_memory(move: Move, user: User, content: Json) -> None:
    known = {note["id"]: note for note in Memory(move.own, user).search("", limit=None)}
    entities, episodes = content.get("entities") or {}, content.get("episodes") or []
    for name in sorted(entities.keys() & known.keys()):
        facts, text = entities.pop(name).get("facts") or [], " ".join(known[name].as_markdown().split())
        if missing := [fact for fact in facts if " ".join(fact.split()) not in text]:
            move.items.append(Item(KEPT, f"memory of {user.name}: {name}", f"facts that yours lacks: {len(missing)}"))
    episodes = [episode for episode in episodes if episode["id"] not in known]
    write = partial(merge_memory, move.own, user, {"entities": entities, "episodes": episodes})
    counts = f"entities: {len(entities)}, episodes: {len(episodes)}"
    move.carry(f"memory of {user.name}", {}, None if entities or episodes else {}, write, counts)


def merge_memory(settings: Settings, user: User, content: Json) -> tuple[int, int]:
    """Merge the content of ai-webfetch's memory.json; a second time adds nothing. How many entities and episodes."""
    memory = Memory(settings, user)
    entities, episodes = content.get("entities") or {}, content.get("episodes") or []
    for entity_id, entity in entities.items():
        same = {
            key: entity[key] for key in ("name", "facts", "tags", "relations", "created", "updated") if entity.get(key)
        }
        memory.store(entity_id, kind=entity.get("type") or "", **same)
    for episode in episodes:
        same = {key: episode[key] for key in ("context", "tags", "ts") if episode.get(key)}
        memory.add_episode(
            episode.get("summary") or "", kind=episode.get("type") or "chat", known_as=episode["id"], **same
        )
    return len(entities), len(episodes)


def _bring_userinfo(move: Move, user: User, content: Json) -> None:
    def write(key: str, entry: Json) -> None:
        with editing(move.own, user) as entries:
            entries[key] = entry

    ours = entries_of(move.own, user)
    for key, entry in (content.get(user.name) or {}).items():
        move.carry(f"userinfo of {user.name}: {key}", entry, ours.get(key), partial(write, key, {**entry}))


RECORDS = {"memory": ("memory.json", _bring_memory), "userinfo": ("", _bring_userinfo)}
