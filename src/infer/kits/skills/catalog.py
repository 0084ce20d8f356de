"""The skills that are installed, without their text."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Context, Settings
from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.files.cache import FileCache
from infer.host.plugins import skill_folders
from infer.host.sandbox.boundary import within

OWN, EDITABLE, UNTRUSTED = "own", "editable", "untrusted"  # the model could have written an editable one


class Skill(NamedTuple):
    name: str
    file: str
    standing: str
    description: str = ""
    chars: int = 0
    is_manual: bool = False
    servers: Sequence[str] = ()
    fault: str = ""  # why it cannot be loaded
    remark: str = ""  # what other programs would object to

    @property
    def folder(self) -> str:
        """Empty for a flat file."""
        return os.path.dirname(self.file) if self.file.endswith("/SKILL.md") else ""


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.scan()

    @classmethod
    def of(cls, ctx: Context) -> "Catalog":
        """For `ctx.use(Catalog.of)`."""
        return cls(ctx.settings)

    def scan(self) -> None:
        self.found = [skill for folder in skill_folders(self._settings) for skill in _skills_in(self._settings, folder)]
        self.skills: dict[str, Skill] = {}
        for skill in self.found:
            if not skill.fault:
                self.skills.setdefault(skill.name, skill)

    def for_model(self) -> list[Skill]:
        return [skill for skill in self.skills.values() if not skill.is_manual]

    def find(self, name: str) -> Skill:
        if name in self.skills:
            return self.skills[name]
        from difflib import get_close_matches

        faults = (skill.fault for skill in self.found if skill.name == name)
        hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, self.skills, n=1))
        raise UsageError(next(faults, f"There is no skill {name}.{hint} `infer skills` lists them."))


def _skills_in(settings: Settings, folder: str) -> list[Skill]:
    try:
        entries = sorted(os.listdir(folder))
    except OSError as error:
        if settings["agent.skills.directory"]:
            raise UsageError(f"Cannot read the skills in {folder}: {error.strerror}. Name another folder.") from None
        return []
    files = {
        entry.removesuffix(".md"): entry if entry.endswith(".md") else f"{entry}/SKILL.md"
        for entry in reversed(entries)  # so that a folder beats a flat file
        if entry[0] != "." and entry not in ("README.md", "SKILL.md")
    }
    names, standing = {file: name for name, file in sorted(files.items())}, _standing(settings, folder)

    def summary_of(file: str) -> Json:
        from infer.kits.skills.reading import summary

        return summary(settings, names[file], f"{folder}/{file}", standing)

    summaries = FileCache(settings.home, f"skills-{standing}", Path(folder)).derived(names, summary_of)
    skills = (Skill(names[file], f"{folder}/{file}", standing, **fields) for file, fields in summaries.items())
    disabled = settings["agent.skills.disabled_skills"]
    return [_switched_off(skill) if skill.name in disabled else skill for skill in skills]


def _switched_off(skill: Skill) -> Skill:
    return skill._replace(fault=f"{skill.name} is switched off by agent.skills.disabled_skills.")


def _standing(settings: Settings, folder: str) -> str:
    project = str(settings.project.folder)
    if not within(folder, project) or within(str(settings.home), project):
        return OWN
    if not (settings.trusted_project or settings["agent.skills.directory"]):
        return UNTRUSTED
    return OWN if folder == f"{project}/.infer/skills" else EDITABLE
