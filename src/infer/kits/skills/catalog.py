"""The skills that are installed, without their text."""

import os
from pathlib import Path
from typing import Any, cast

from infer.core.context import Context, Settings
from infer.core.errors import UsageError
from infer.host.files import cached, stamp
from infer.host.plugins import skill_folders
from infer.host.sandbox.boundary import within

OWN, EDITABLE, UNTRUSTED = "own", "editable", "untrusted"  # the model could have written an editable one


class Skill:
    def __init__(self, name: str, file: str, standing: str, fields: dict[str, Any]) -> None:
        self.name, self.file, self.standing = name, file, standing
        self.description: str = fields.get("description", "")
        self.chars: int = fields.get("chars", 0)
        self.is_manual: bool = fields.get("manual", False)
        self.servers: list[str] = fields.get("mcp", [])
        self.fault: str = fields.get("fault", "")  # why it cannot be loaded
        self.remark: str = fields.get("remark", "")  # what other programs would object to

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
            if skill.name in self._settings["agent.skills.disabled_skills"]:
                skill.fault = f"{skill.name} is switched off by agent.skills.disabled_skills."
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
        entry.removesuffix(".md"): f"{folder}/{entry}" if entry.endswith(".md") else f"{folder}/{entry}/SKILL.md"
        for entry in reversed(entries)  # so that a folder beats a flat file
        if entry[0] != "." and entry not in ("README.md", "SKILL.md")
    }
    standing = _standing(settings, folder)

    def summaries() -> dict[str, Any]:
        from infer.kits.skills.reading import summary

        return {name: summary(settings, name, file, standing) for name, file in files.items() if os.path.isfile(file)}

    sources = cast("list[Path]", files.values())  # making a hundred Paths would take longer than their stamps
    fields = cached(settings.home, "skills", sources, summaries, (standing, stamp(Path(__file__))))
    return [Skill(name, files[name], standing, fields[name]) for name in sorted(fields)]


def _standing(settings: Settings, folder: str) -> str:
    project = str(settings.project.folder)
    if not within(folder, project) or within(str(settings.home), project):
        return OWN
    if not (settings.trusted_project or settings["agent.skills.directory"]):
        return UNTRUSTED
    return OWN if folder == f"{project}/.infer/skills" else EDITABLE
