"""Memory for code that has no conversation."""

from infer.core.context import Settings, User
from infer.core.messages import Json
from infer.host.personal import is_switched_on
from infer.kits.memory.display import in_full
from infer.kits.memory.store import Memory


def look_up(settings: Settings, user: User, entity_id: str) -> str:
    """An entity and its recent episodes as text. Empty if nothing is known, or memory is off."""
    if is_switched_on("memory", settings, user) is False:
        return ""
    memory = Memory(settings, user)
    return in_full(memory.entity(entity_id), memory.episodes_of(entity_id))


def import_webfetch(settings: Settings, user: User, content: Json) -> tuple[int, int]:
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
