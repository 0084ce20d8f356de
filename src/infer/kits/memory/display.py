"""Notes as the model and the user read them."""

from infer.core.context import Settings, User
from infer.host.text.letters import folded
from infer.host.text.wording import shortened
from infer.host.users.personal import is_switched_on
from infer.kits.memory.catalog import terms_of
from infer.kits.memory.notes import Note
from infer.kits.memory.store import Memory

FACTS_IN_A_HIT = 5
FACT_CHARS = 300
RECENT_EPISODES = 20


def hits(notes: list[Note], query: str) -> str:
    """Each with the facts that match best."""
    terms, lines = terms_of(query), []
    for note in notes:
        facts = sorted(note.facts, key=lambda fact: -sum(map(folded(fact).__contains__, terms)))
        lines += [_heading(note), *(f"- {shortened(fact, FACT_CHARS)}" for fact in facts[:FACTS_IN_A_HIT])]
        lines += [f"({len(facts) - FACTS_IN_A_HIT} more facts)"] * (len(facts) > FACTS_IN_A_HIT)
    return "\n".join(lines)


def look_up(settings: Settings, user: User, entity_id: str) -> str:
    """An entity and its recent episodes as text. Empty if nothing is known, or memory is off."""
    if is_switched_on("memory", settings, user) is False:
        return ""
    memory = Memory(settings, user)
    return _in_full(memory.entity(entity_id), memory.episodes_of(entity_id))


def _in_full(entity: Note | None, episodes: list[Note]) -> str:
    lines = [_heading(entity), entity.body, *map(_relation, entity.relations)] if entity else []
    lines += [f"Episode {_heading(episode)}: {episode.body}" for episode in episodes[:RECENT_EPISODES]]
    if older := episodes[RECENT_EPISODES:]:
        lines.append(f"({len(older)} older episodes; memory_search finds them)")
    return "\n".join(filter(None, lines))


def _heading(note: Note) -> str:
    name = note["name"] if note["name"] != note["id"] else ""
    details = [note["type"], note["ts"] or note["updated"], note["context"], *(f"#{tag}" for tag in note.tags)]
    parts = [f"[{note['id']}]", name, note["description"], f"({', '.join(filter(None, details))})" * any(details)]
    return " ".join(filter(None, parts))


def _relation(relation: object) -> str:
    if isinstance(relation, dict):
        relation = f"{relation.get('rel')} -> {relation.get('target')}"
    return f"Relation: {relation}"
