"""The model's side of userinfo."""

from typing import Annotated

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, tool
from infer.kits.userinfo.store import editing, entries_of


@tool(Effect.REMEMBERS)
def userinfo_set(
    ctx: Context,
    key: str,
    value: str,
    in_prompt: Annotated[bool, "give it at the start of every conversation"] | None = None,
    only_for: Annotated[str, "give it when this skill, MCP server or command is in use"] | None = None,
) -> str:
    """Store a preference of the user, such as their name or time zone."""
    if not key.strip():
        raise ToolError("The key is empty. Give a name such as preferred_name.")
    flags = {name: flag for name, flag in (("in_prompt", in_prompt), ("only_for", only_for)) if flag is not None}
    with editing(ctx.settings, ctx.user) as entries:
        entry = entries.get(key, {}) | {"value": value} | flags
        entries[key] = {name: each for name, each in entry.items() if each or name == "value"}
    return f"Set {key}."


@tool(Effect.READS)
def userinfo_get(ctx: Context, key: str) -> Json:
    """One stored preference."""
    return {"key": key} | _entry(entries_of(ctx.settings, ctx.user), key)


@tool(Effect.READS)
def userinfo_list(ctx: Context, full: Annotated[bool, "with in_prompt and only_for"] = False) -> Json | str:
    """The user's stored preferences."""
    entries = entries_of(ctx.settings, ctx.user)
    return {key: entry if full else entry.get("value") for key, entry in entries.items()} or "None are stored."


@tool(Effect.REMEMBERS)
def userinfo_delete(ctx: Context, key: str) -> str:
    """Delete a stored preference."""
    with editing(ctx.settings, ctx.user) as entries:
        _entry(entries, key)
        del entries[key]
    return f"Deleted {key}."


def _entry(entries: dict[str, Json], key: str) -> Json:
    if key not in entries:
        raise ToolError(f"There is no key {key}. Keys: {', '.join(entries) or 'none'}.")
    return entries[key]
