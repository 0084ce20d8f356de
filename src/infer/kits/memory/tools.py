"""The model's side of memory."""

from typing import Annotated, TypedDict

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Effect, tool
from infer.kits.memory.catalog import label
from infer.kits.memory.display import hits, look_up
from infer.kits.memory.store import Memory

MOST_HITS = 100


class Relation(TypedDict):
    rel: str
    target: Annotated[str, "an entity_id"]


@tool(Effect.REMEMBERS)
def memory_store(
    ctx: Context,
    entity_id: Annotated[str, "such as contact:ada@example.com, topic:taxes or pref:language"] = "",
    type: Annotated[str, "such as contact, topic, preference or project"] = "",  # noqa: A002
    name: str = "",
    facts: Annotated[list[str], "added to those it has; the main one first"] | None = None,
    tags: list[str] | None = None,
    add_relation: Relation | None = None,
    episode_summary: Annotated[str, "an event to log with the time"] = "",
    episode_type: str = "chat",
    context: Annotated[str, "the entity_id that the episode is about"] = "",
) -> str:
    """Remember for later conversations: create or add to an entity, log an episode, or both."""
    memory, done = Memory(ctx.settings, ctx.user), []
    if not episode_summary.strip() or entity_id.strip() or facts or add_relation:
        relations = [dict(add_relation)] if add_relation else []
        note = memory.store(entity_id, kind=type, name=name, facts=facts or (), tags=tags or (), relations=relations)
        done.append(f"Stored {entity_id}. Facts: {len(note.facts)}.")
    if episode_summary.strip():
        episode = memory.add_episode(episode_summary, kind=episode_type, context=context or entity_id, tags=tags or ())
        done.append(f"Logged episode {episode}.")
    return " ".join(done)


@tool(Effect.READS)
def memory_search(
    ctx: Context,
    query: Annotated[str, "words or parts of words; without any, the newest"] = "",
    type: str = "",  # noqa: A002
    tags: Annotated[list[str], "all must match"] | None = None,
    limit: int = 20,
) -> str:
    """Search remembered entities and episodes, the best match first."""
    labels = [label("tag", tag) for tag in tags or ()] + [label("type", type)] * bool(type)
    notes = Memory(ctx.settings, ctx.user).search(query, labels, min(limit if limit > 0 else 20, MOST_HITS))
    return hits(notes, query) or "Nothing in memory matches."


@tool(Effect.READS)
def memory_recall(ctx: Context, entity_id: str) -> str:
    """All that is remembered of an entity: facts, relations and episodes."""
    if not (text := look_up(ctx.settings, ctx.user, entity_id)):
        raise ToolError(f"There is no entity {entity_id}. Find its id with memory_search.")
    return text


@tool(Effect.REMEMBERS)
def memory_forget(
    ctx: Context,
    entity_id: str = "",
    episode_id: str = "",
    fact: Annotated[str, "only this fact of the entity"] = "",
) -> str:
    """Delete an entity with its episodes, one of its facts, or one episode."""
    memory = Memory(ctx.settings, ctx.user)
    if episode_id:
        memory.forget_episode(episode_id)
        return f"Forgot episode {episode_id}."
    if fact:
        memory.forget_fact(entity_id, fact)
        return f"Forgot that fact of {entity_id}."
    return f"Forgot {entity_id}. Episodes that went with it: {memory.forget_entity(entity_id)}."
