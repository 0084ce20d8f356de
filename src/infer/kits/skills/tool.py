"""The `skill` tool. Its description is the list of skills."""

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.kits import Kit
from infer.core.messages import Json
from infer.core.tools import Effect, Result, Tool
from infer.kits.skills.catalog import Catalog, Skill

DESCRIPTION = "Get a skill's instructions. Do so first whenever one fits the task. Skills:"
PARAMETERS = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
DEFINITION_CHARS = 400  # what the request spends on the tool besides the list
SHORTEST_DESCRIPTION = 12


def kits(ctx: Context) -> list[Kit]:
    if not (ctx.settings["agent.skills.enabled"] and (skills := ctx.use(Catalog.of).for_model())):
        return []
    lead = ctx.settings["prompts.tools"].get("skill", {}).get("description") or DESCRIPTION
    room = ctx.settings["knowledge_base.skills.max_l1_chars"] - DEFINITION_CHARS
    listing = _listing(skills, room, ctx.settings["knowledge_base.skills.truncate_desc_at"])
    tool = Tool("skill", lead + listing, PARAMETERS, Effect.READS, _load)
    return [Kit("skills", ("skill",), lambda: [tool], resident=True)]


def _listing(skills: list[Skill], room: int, widest: int) -> str:
    """Descriptions shrink to fit, then go, and only then do names."""
    width = min(widest or room, (room - sum(len(skill.name) + 4 for skill in skills)) // len(skills))
    if width >= SHORTEST_DESCRIPTION:
        return "".join(f"\n{each.name}: {each.description.encode()[:width].decode(errors='ignore')}" for each in skills)
    names = " " + ", ".join(skill.name for skill in skills)
    return names if len(names) <= room else names[: max(room, 0)].rpartition(",")[0] + " and more"


def _load(ctx: Context, arguments: Json) -> Result:
    from infer.kits.skills.loading import admit, instructions, is_in_context, loaded, servers_of

    name = arguments["name"]
    if is_in_context(ctx, name):
        return Result("You have its instructions already, above.")
    (skill,) = admit(ctx, [name])
    if skill.is_manual and name not in loaded(ctx):
        raise ToolError(f"Only the user may load this skill, with /{name}.")
    servers = servers_of(skill, by_user=False)
    keys = {"skills": [name], "skill": name} | ({"skill_servers": {name: servers}} if servers else {})
    return Result(instructions(ctx, skill), extra=keys)
