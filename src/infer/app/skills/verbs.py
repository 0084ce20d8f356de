"""The verbs of `infer skills` and `/skills`."""

import os
import shutil
from collections.abc import Container
from pathlib import Path

from infer.app.agent import Agent
from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.terminal.tables import plain, table
from infer.kits.skills import install as installing
from infer.kits.skills import loading
from infer.kits.skills.catalog import Catalog, Skill
from infer.kits.skills.reading import helper_files

NONE = "There are no skills. Write ~/.infer/skills/NAME/SKILL.md, or run `infer skills install NAME`."


def facts(skill: Skill) -> Json:
    about = {"name": skill.name, "description": skill.description, "file": skill.file, "chars": skill.chars}
    return about | {"manual": skill.is_manual, "mcp": skill.servers}


def overview(catalog: Catalog, loaded: Container[str] = ()) -> str:
    rows = [
        facts(skill)
        | {"description": skill.description[:70], "state": "loaded" if name in loaded else "manual" * skill.is_manual}
        for name, skill in sorted(catalog.skills.items())
    ]
    faulty = ", ".join(plain(skill.name) for skill in catalog.found if skill.fault)
    listing = table(rows, ("name", "state", "chars", "description")) if rows else NONE
    return listing + f"\nCannot be loaded: {faulty}. `infer skills validate` says why." * bool(faulty)


def details(skill: Skill) -> Json:
    return facts(skill) | {"helpers": helper_files(skill.folder) if skill.folder else []}


def info(skill: Skill) -> str:
    return "\n".join(f"{key:<12} {plain(value)}" for key, value in details(skill).items() if value)


def findings(catalog: Catalog) -> list[Json]:
    def finding(skill: Skill) -> tuple[str, str]:
        if skill.fault:
            return "invalid", skill.fault
        winner = catalog.skills[skill.name]
        return ("ok", skill.remark) if winner is skill else ("hidden", f"{winner.file} comes before {skill.file}.")

    return [dict(zip(("name", "status", "note"), (each.name, *finding(each)), strict=True)) for each in catalog.found]


def load(agent: Agent, names: list[str]) -> str:
    with agent.holding_log():
        loading.load(agent.ctx, names)
    return f"Loaded {', '.join(names)}."


def unload(agent: Agent, names: list[str]) -> str:
    """With no names, all."""
    from infer.kits.mcp.servers import Servers

    with agent.holding_log():
        if names := names or list(loading.loaded(agent.ctx)):
            loading.unload(agent.ctx, names)
    if servers := agent.ctx.peek(Servers):
        servers.update_kits()
    return f"Unloaded {', '.join(names)}." if names else "No skill is loaded."


def install(settings: Settings, source: str, flags: Container[str], cancel: Cancel | None = None) -> str:
    folder = _folders(settings, flags)[0]
    return f"Installed {installing.install(settings, source, folder, cancel, overwrite='overwrite' in flags)}."


def uninstall(settings: Settings, name: str, flags: Container[str]) -> str:
    """Other programs' folders are left alone."""
    for folder in _folders(settings, flags):
        for path in folder.iterdir() if folder.is_dir() else ():
            if path.name in (name, f"{name}.md"):
                (shutil.rmtree if path.is_dir() and not path.is_symlink() else os.unlink)(path)
                return f"Removed {path}."
    raise UsageError(f"{Catalog(settings).find(name).file} is not where infer installs. Remove it yourself.")


def _folders(settings: Settings, flags: Container[str]) -> list[Path]:
    """Where infer installs, the first choice first."""
    if settings["agent.skills.directory"]:
        return [settings.path("agent.skills.directory")]
    own, project = settings.home / ".infer/skills", settings.project.folder.resolve()
    if "user" in flags or "userspace" in flags:
        return [own]
    folder = project / ".infer/skills"
    if not (settings.trusted_project or folder.resolve().is_relative_to(project)):
        raise UsageError(f"{folder} links out of the project. Add --user, or run `infer trust`.")
    return [folder, own]
