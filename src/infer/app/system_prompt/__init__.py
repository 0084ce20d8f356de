"""The system prompt. It holds nothing that varies between requests, so that provider caches hit."""

from infer.app.profiles import Profile
from infer.app.rules import works_in_blocks
from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.messages import Message
from infer.host.files.attachments import read_project_text, read_text
from infer.host.users.personal import PLACES

KEY = "prompts.agent.system_prompt"


def system_prompt(ctx: Context, profile: Profile, first: Message) -> str:
    """`first` is the conversation's first message."""
    if profile.prompt == "pipe" and first.get("attached"):
        profile = profile._replace(prompt="pipe-with-input")  # or a small model goes looking for what it was given
    parts = [_identity(ctx, profile), ctx.settings["prompts.agent.custom_instructions"]]
    if not profile.is_bare:
        from infer.app.system_prompt.instructions import instructions

        parts.append(instructions(ctx))
    if not profile.is_bare or ctx.tools.kits.keys() & PLACES:
        from infer.app.system_prompt.surroundings import Surroundings

        parts += ctx.use(Surroundings).texts(profile).values()
    return "\n\n".join(filter(None, parts))


def _identity(ctx: Context, profile: Profile) -> str:
    settings, folder = ctx.settings, ctx.settings.home / ".config/infer"
    if role := settings["agent.role"]:
        if not (path := folder / f"roles/{role}.md").is_file():
            roles = ", ".join(sorted(each.stem for each in folder.glob("roles/*.md"))) or "none"
            raise InferError(f"There is no role {role}: write it in {path}. Roles: {roles}.")
        return read_text(path)
    if settings.source(KEY) == "a flag":
        return str(settings[KEY])
    general = settings[KEY] or (read_text(folder / "system.md") if (folder / "system.md").is_file() else "")
    parts = [general, read_project_text(ctx.workspace, ".infer.md")]
    return "\n\n".join(filter(None, parts)) or ("" if works_in_blocks(ctx, profile) else ctx.prompts(profile.prompt))
