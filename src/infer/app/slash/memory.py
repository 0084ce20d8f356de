"""Looking at lasting memory, and changing it."""

from infer.app.chat import Chat
from infer.core.errors import InferError, UsageError
from infer.host.users.personal import is_switched_on
from infer.kits.memory.store import Memory
from infer.kits.memory.tools import memory_forget, memory_recall, memory_search, memory_store


def memory(chat: Chat, text: str) -> str:
    ctx = chat.ctx
    if is_switched_on("memory", ctx.settings, ctx.user) is False:
        raise InferError("Memory is off. Start with --memory FOLDER, or set memory.enabled.")
    store = Memory(ctx.settings, ctx.user)
    match text.split(maxsplit=1):
        case []:
            newest = memory_search.run(ctx, {}).text if store.search("", limit=1) else "Nothing is remembered yet."
            return f"Memory is in {store.folder}\n{newest}"
        case ["search", query]:
            return memory_search.run(ctx, {"query": query}).text
        case ["show", name]:
            return memory_recall.run(ctx, {"entity_id": name}).text
        case ["add", rest] if len(words := rest.split(maxsplit=1)) == 2:
            return memory_store.run(ctx, {"entity_id": words[0], "facts": words[1:]}).text
        case ["forget", name]:
            is_episode = name.startswith("ep_") and not store.entity(name)
            return memory_forget.run(ctx, {"episode_id" if is_episode else "entity_id": name}).text
        case ["reindex"]:
            return f"Entities in {store.index}: {store.reindex()}."
    raise UsageError("Usage: /memory [search WORDS | show ID | add ID FACT | forget ID | reindex]")
