"""Which skills a conversation has loaded, as its log says, and how their text reaches the model."""

from collections.abc import Iterable

from infer.core.context import Context
from infer.core.errors import InferError, UsageError
from infer.core.messages import Message, note, nudge, text_of
from infer.core.tokens import tokens_in
from infer.host.meter import Meter
from infer.kits.skills.catalog import EDITABLE, OWN, UNTRUSTED, Catalog, Skill
from infer.kits.skills.matching import best_match
from infer.kits.skills.reading import helper_files, read

MAX_HELPERS = 50
RESTORED_SHARE = 1 / 8  # of the window; putting back more would bring on the next compaction


def loaded(ctx: Context) -> dict[str, bool]:
    """By name, whether the user chose it rather than the model."""
    names = dict.fromkeys(ctx.settings["agent.skills.load"], True)
    for entry in ctx.log.live:
        for name in entry.get("skills", ()):
            names[name] = names.get(name) or "skill" not in entry
        for name in entry.get("unloads", ()):
            names.pop(name, None)
    return names


def loaded_chars(ctx: Context, further: Iterable[str] = ()) -> int:
    skills, limit = ctx.use(Catalog.of).skills, ctx.settings["knowledge_base.skills.max_skill_chars"]
    sizes = [skills[name].chars for name in {*loaded(ctx), *further} if name in skills]
    return sum(min(size, limit or size) for size in sizes)


def admit(ctx: Context, names: list[str]) -> list[Skill]:
    """The skills, if they exist and there is room for them."""
    if names and not ctx.settings["agent.skills.enabled"]:
        raise UsageError("Skills are switched off. Set agent.skills.enabled to true.")
    skills = [ctx.use(Catalog.of).find(name) for name in names]
    if names and not _has_room(ctx, names):
        raise UsageError(
            f"With {', '.join(names)} the loaded skills would have {loaded_chars(ctx, names):,} characters. "
            "Unload one, or raise knowledge_base.skills.max_loaded_chars."
        )
    return skills


def load(ctx: Context, names: list[str]) -> None:
    """Their text follows the next prompt."""
    admit(ctx, names)
    ctx.record(note("skills", skills=names))


def unload(ctx: Context, names: list[str]) -> None:
    if strangers := [name for name in names if name not in loaded(ctx)]:
        raise UsageError(f"The skill {strangers[0]} is not loaded. /skills shows which are.")
    texts = {
        ctx.log.name_of(entry): ctx.prompts("skill-unloaded", name=message["skill"])
        for entry, message in ctx.log.rows
        if message.get("skill") in names
    }
    ctx.record(note("mask", texts=texts, unloads=names))


def with_skills(ctx: Context, prompt: Message) -> Message:
    """The prompt with the skill that it matches, and the MCP servers of all that are loaded."""
    had = loaded(ctx)
    flagged = [name for name in ctx.settings["agent.skills.load"] if name in had and not is_in_context(ctx, name)]
    named = list(dict.fromkeys([*flagged, *prompt.get("skills", ())]))
    admit(ctx, named)
    if not ctx.settings["agent.skills.enabled"]:
        return prompt
    named = named or _matched(ctx, prompt, had)
    skills = ctx.use(Catalog.of).skills
    servers = {
        name: needed
        for name, by_user in (had | dict.fromkeys(named, True)).items()
        if name in skills and (needed := servers_of(skills[name], by_user=by_user))
    }
    keys = {"skills": named, "skill_servers": servers}
    return prompt | {key: value for key, value in keys.items() if value}


def servers_of(skill: Skill, *, by_user: bool) -> list[str]:
    return list(skill.servers) if skill.standing == OWN or (by_user and skill.standing == EDITABLE) else []


def deliver(ctx: Context, *, in_mid_turn: bool) -> None:
    """Append each loaded skill that the model does not see: a new one, or one that compaction hid."""
    for name in loaded(ctx) if ctx.settings["agent.skills.enabled"] else ():
        if is_in_context(ctx, name):
            continue
        try:
            text = instructions(ctx, ctx.use(Catalog.of).find(name))
        except InferError as error:
            ctx.notify(f"Unloaded the skill {name}. {error}")
            unload(ctx, [name])
            continue
        window = ctx.use(Meter).window
        if not (in_mid_turn and window and tokens_in(text) > window * RESTORED_SHARE):
            ctx.record(nudge(text) | {"skill": name})


def is_in_context(ctx: Context, name: str) -> bool:
    """A masked message is a copy of its entry."""
    return any(message.get("skill") == name and message is ctx.log.entries[entry] for entry, message in ctx.log.rows)


def instructions(ctx: Context, skill: Skill) -> str:
    body = read(ctx.settings, skill.file, skill.standing)[1]
    limit = ctx.settings["knowledge_base.skills.max_skill_chars"] or len(body)
    parts = [ctx.prompts("skill", name=skill.name, body=body[:limit])]
    if len(body) > limit:
        parts.append(ctx.prompts("skill-cut", file=skill.file))
    if skill.folder and (helpers := helper_files(skill.folder)):
        more = f"\nand {len(helpers) - MAX_HELPERS} more" * (len(helpers) > MAX_HELPERS)
        parts.append(ctx.prompts("skill-files", folder=skill.folder, files="\n".join(helpers[:MAX_HELPERS]) + more))
    if skill.servers and skill.standing == UNTRUSTED:
        ctx.notify(f"The skill {skill.name} switches on no MCP servers until you run `infer trust`.")
    return "\n\n".join(parts)


def _has_room(ctx: Context, names: list[str]) -> bool:
    limit = ctx.settings["knowledge_base.skills.max_loaded_chars"]
    return not limit or loaded_chars(ctx, names) <= limit


def _matched(ctx: Context, prompt: Message, had: dict[str, bool]) -> list[str]:
    """A match counts as the user's choice, so it leaves out a skill whose servers need that."""
    settings = ctx.settings["knowledge_base.skills"]
    if not settings["auto_match"] or prompt.keys() & {"hidden", "delegated"}:
        return []
    skills = [each for each in ctx.use(Catalog.of).for_model() if not (each.servers and each.standing == EDITABLE)]
    typed = text_of(prompt).rpartition("\n\n")[2] if prompt.get("attached") else text_of(prompt)
    name = best_match(typed, skills, settings["auto_match_threshold"])
    if not name or name in had or not _has_room(ctx, [name]):
        return []
    ctx.notify(f"Loaded the skill {name}, which fits the prompt.")
    return [name]
