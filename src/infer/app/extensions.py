"""What users add: a module that is imported only where its row says that there may be something for it to do.

An extension, like a plugin, has any of these functions. Each gets the conversation's context first.

    kits(ctx)            its Kits, which import their tools when they are opened
    rules(ctx)           its Rules
    commands(ctx)        its SlashCommands
    prompt(ctx)          text for the system prompt
    prefix(ctx, typed)   if the prompt starts with a prefix of its own: the rest, and keys for the message
"""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from infer.app.profiles import Profile
from infer.core.context import Context, Settings
from infer.core.rules import Rule
from infer.host.plugins import entry_points, may_have_skills, tool_folders
from infer.host.users import is_kept_out

Applies = Callable[[Settings, Profile], object]


def _is_on(switch: bool | None, profile: Profile) -> bool:
    return not profile.is_bare if switch is None else switch


def _has_a2a_agents(settings: Settings, profile: Profile) -> object:
    return _is_on(settings["a2a.enabled"], profile) and (settings.strength("agents.agents") or settings["a2a.agents"])


def _has_skills(settings: Settings, profile: Profile) -> object:
    """A chat may install its first one."""
    return profile.is_interactive or may_have_skills(settings)


def _has_mcp_servers(settings: Settings) -> object:
    project = settings.trusted_project
    in_files = (settings.home / ".infer/mcp.json").is_file() or (project and (project / ".mcp.json").is_file())
    return in_files or settings.strength("mcp")


EXTENSIONS: dict[str, Applies] = {
    "infer.kits.mcp": lambda settings, profile: not profile.is_bare and _has_mcp_servers(settings),
    "infer.kits.mcp.named_only": lambda settings, profile: profile.is_bare and _has_mcp_servers(settings),
    # Skills come first: other commands replace theirs, and other rules see the servers that they name.
    "infer.kits.skills": _has_skills,
    "infer.kits.skills.tool": lambda settings, profile: (
        _is_on(settings["tools.skill.enabled"], profile) and _has_skills(settings, profile)
    ),
    "infer.app.skills.commands": lambda settings, profile: profile.is_interactive,
    "infer.app.skills.shortcut": lambda settings, profile: not profile.is_interactive and may_have_skills(settings),
    "infer.kits.knowledge": lambda settings, profile: (
        profile.is_interactive or settings["knowledge_base.auto_load"] or settings["knowledge_base.load"]
    ),
    "infer.rules.isolation": lambda settings, profile: settings["sandbox.isolated"],
    "infer.rules.hooks": lambda settings, profile: settings["hooks.hooks"] or settings["reminders.reminders"],
    "infer.kits.shortcuts": lambda settings, profile: profile.is_interactive,
    "infer.kits.a2a": _has_a2a_agents,
    "infer.kits.a2a.unattended": lambda settings, profile: (
        not profile.is_interactive and _has_a2a_agents(settings, profile)
    ),
    "infer.kits.panes": lambda settings, profile: profile.prompt == "pair" and profile.is_interactive,
    "infer.kits.desktop": lambda settings, profile: settings["computer_use.enabled"],
    "infer.app.plugins.files": lambda settings, profile: tool_folders(settings),
    "infer.app.plugins.packages": lambda settings, profile: (
        _is_on(settings["plugins.enabled"], profile) and entry_points(settings, "infer.kits")
    ),
}
# These hold the operator's own accounts, notes and machine. A guest gets only their rules, which may be guards.
PRIVATE = ("infer.kits.mcp", "infer.kits.a2a", "infer.kits.knowledge", "infer.kits.desktop", "infer.app.plugins")


class Extensions:
    def __init__(self, ctx: Context, profile: Profile) -> None:
        self._ctx, self._profile = ctx, profile
        self.modules = [import_module(name) for name, applies in EXTENSIONS.items() if applies(ctx.settings, profile)]
        if ctx.user.name or ctx.settings["language"]:
            self.modules.append(import_module("infer.kits.assistant"))

    def reconsider(self, package: str) -> list[Rule]:
        """Take on a package's extensions that have come to apply. The result is the rules that they bring."""
        rows = ((name, applies) for name, applies in EXTENSIONS.items() if name.startswith(package))
        wanted = (import_module(name) for name, applies in rows if applies(self._ctx.settings, self._profile))
        new = [module for module in wanted if module not in self.modules]
        self.modules[:0] = new  # where the plugins, which come last, still give way to them
        return [rule for module in new if hasattr(module, "rules") for rule in module.rules(self._ctx)]

    def each(self, part: str, *arguments: Any) -> Iterator[Any]:
        """What the function `part` of each extension returns. A submodule of that name is not one."""
        withheld = PRIVATE if part != "rules" and is_kept_out(self._ctx.settings) else ()
        found = (getattr(module, part, None) for module in self.modules if not module.__name__.startswith(withheld))
        return (function(self._ctx, *arguments) for function in found if callable(function))

    def all(self, part: str) -> list[Any]:
        return [item for items in self.each(part) for item in items]
