"""Notes as the model and the user read them."""

from infer.host.letters import folded
from infer.kits.memory.catalog import terms_of
from infer.kits.memory.notes import Note

FACTS_IN_A_HIT = 5
FACT_CHARS = 300
RECENT_EPISODES = 20


def hits(notes: list[Note], query: str) -> str:
    """Each with the facts that match best."""
    terms, lines = terms_of(query), []
    for note in notes:
        facts = sorted(note.facts, key=lambda fact: -sum(map(folded(fact).__contains__, terms)))
        lines += [_heading(note), *(f"- {_shortened(fact)}" for fact in facts[:FACTS_IN_A_HIT])]
        lines += [f"({len(facts) - FACTS_IN_A_HIT} more facts)"] * (len(facts) > FACTS_IN_A_HIT)
    return "\n".join(lines)


def in_full(entity: Note | None, episodes: list[Note]) -> str:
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


def _shortened(fact: str) -> str:
    return fact[:FACT_CHARS] + "…" * (len(fact) > FACT_CHARS)
