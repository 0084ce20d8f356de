"""What every front's command does first: settle trust, gather the prompt and open the agent."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from infer.app.agent import Agent
from infer.app.conversation import LATEST, LATEST_OR_NEW
from infer.app.profiles import PIPE, Profile
from infer.app.typed.prefixes import joined, split_prefixes
from infer.cli.arguments import Arguments
from infer.core.events import Approval, Front, Notice
from infer.core.messages import Message, user
from infer.core.rules import Rule
from infer.host.files.attachments import is_recording, read_image, read_text
from infer.host.prompts import stray_files
from infer.host.settings.entries import first_few
from infer.host.settings.layers import Settings
from infer.host.settings.load import reload
from infer.host.settings.trust import trust

if TYPE_CHECKING:
    from infer.app.chat import Chat


def gather(arguments: Arguments, piped: str = "") -> Message:
    """What comes before the user's words: files, then piped input. Recordings wait for the agent."""
    files = [read_text(path) for path in map(Path, arguments.flags.get("file", ())) if not is_recording(path)]
    images = [read_image(Path(name)) for name in arguments.flags.get("image", ())]
    text = "\n\n".join(filter(None, [*files, piped]))
    return user(text, images=images, attached=bool(text), outside=piped and "piped input")


def has_prompt(arguments: Arguments, given: Message) -> bool:
    has_media = "images" in given or "video" in arguments.flags or recordings(arguments)
    return bool(given["content"] or has_media or "".join(arguments.words).strip())


def prompt_for(agent: Agent, arguments: Arguments, given: Message) -> Message:
    typed, keys = split_prefixes(agent, " ".join(arguments.words).strip())
    return _with_given(agent, arguments, given, user(typed) | keys)


def begin_chat(arguments: Arguments, given: Message, chat: "Chat") -> str:
    """Send the first message, if there is one. It may be a slash command, whose output is the result.

    `!` stays text here: a script may pass on words that a stranger wrote, and `!` leaves the sandbox.
    """
    if (typed := " ".join(arguments.words).strip()).startswith("/"):
        return chat.submit(typed, partial(_with_given, chat.agent, arguments, given))
    if has_prompt(arguments, given):
        chat.send(prompt_for(chat.agent, arguments, given))
    return ""


def _with_given(agent: Agent, arguments: Arguments, given: Message, typed: Message) -> Message:
    prompt = joined(given, typed) | {"content": "\n\n".join(filter(None, [given["content"], typed["content"]]))}
    if names := recordings(arguments):
        from infer.app.typed.mentions import transcript, with_attachments

        prompt |= with_attachments(prompt, [transcript(agent.ctx, Path(name), name) for name in names])
    return with_flagged_video(agent, arguments, prompt)


def recordings(arguments: Arguments) -> list[str]:
    return [name for name in arguments.flags.get("file", ()) if is_recording(Path(name))]


def with_flagged_video(agent: Agent, arguments: Arguments, prompt: Message) -> Message:
    """Unlike other attachments, a video takes its form from the model."""
    if "video" not in arguments.flags:
        return prompt
    from infer.kits.video import with_video

    return with_video(agent.ctx, prompt, Path(arguments.flags["video"]))


def answer_rules(arguments: Arguments, settings: Settings) -> list[Rule]:
    """What -j asks for."""
    if "json" not in arguments.flags:
        return []
    from infer.app.json_answers import answer_in_shape

    return [answer_in_shape(arguments.flags["json"], settings.workspace)]


def open_agent(
    arguments: Arguments, settings: Settings, profile: Profile, front: Front, rules: Sequence[Rule] = ()
) -> Agent:
    settings = settled(settings, front)
    agent = Agent(settings, profile, front, resume=resumed(arguments, settings, profile), rules=rules)
    if profile.is_interactive and "agent.mode" not in arguments.overrides and _was_planning(agent):
        agent.ctx.mode = "plan"
    return agent


def open_toolless(settings: Settings, front: Front, model: str = "") -> Agent:
    """For questions outside any conversation. An empty `model` means the usual one."""
    settings.override("session", "")
    if model:
        settings.override("agent.model", model)
    return Agent(settings, PIPE, front, kits=())


def settled(settings: Settings, front: Front) -> Settings:
    """The settings once the question of trust is answered."""
    if settings.untrusted:
        settings = _offer_trust(settings, front)
    for notice in settings.notices:
        front.show(Notice(notice))
    if settings["prompts.directory"] and (strays := stray_files(settings.path("prompts.directory"))):
        front.show(Notice(f"Ignored {first_few(strays)}: no prompt has that name. See `infer prompts list`."))
    return settings


def resumed(arguments: Arguments, settings: Settings, profile: Profile) -> str:
    if name := arguments.flags.get("session-id"):
        return str(name)
    if "continue" in arguments.flags:
        return LATEST
    return LATEST_OR_NEW if profile.is_interactive and settings["chat.resume_latest"] else ""


def _was_planning(agent: Agent) -> bool:
    return next((entry["mode"] == "plan" for entry in reversed(agent.ctx.log.live) if "mode" in entry), False)


def _offer_trust(settings: Settings, front: Front) -> Settings:
    from infer.cli.commands.trust import grants

    question = f"Trust {settings.project.folder}? These settings can run programs and send your prompts elsewhere."
    decision = front.approve(Approval(question, preview="\n".join(grants(settings))))
    if not (decision and decision.approved):
        return settings
    trust(settings)
    return reload(settings)
