"""The text that infer says to the model, kept in files."""

import re
from collections.abc import Mapping
from pathlib import Path

from infer.core.context import Settings
from infer.core.errors import InferError

BUILT_IN = Path(__file__).parents[1] / "prompts"
FIELD = r"\{(\w+)\}"
SUFFIXES = (".md", ".txt")
SETTINGS = {  # these prompts can also be replaced in prompts.yaml
    "commit-message": "prompts.git.commit_message.system_prompt",
    "heartbeat": "prompts.agent.system_prompt_heartbeat",
    "init": "prompts.init.prompt",
    "mode-auto": "prompts.agent.system_prompt_auto",
    "mode-plan": "prompts.agent.system_prompt_plan",
    "remote": "prompts.agent.system_prompt_remote",
    "title": "prompts.conversation.title_generation.system_prompt",
}


class PromptFiles:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._own = settings.path("prompts.directory") if settings["prompts.directory"] else None
        if self._own and not self._own.is_dir():
            raise InferError(f"There is no folder {self._own} of prompts. Make it: infer prompts export {self._own}")

    def __call__(self, name: str, /, **fields: object) -> str:
        text = (self._from_settings(name) or self._file_of(name).read_text("utf-8-sig", "replace")).strip()
        return fill(text, fields) if fields else text

    def source_of(self, name: str) -> str:
        if self._from_settings(name):
            return self._settings.source(SETTINGS[name])
        return "built in" if (file := self._file_of(name)).parent == BUILT_IN else str(file)

    def _from_settings(self, name: str) -> str:
        return self._settings[SETTINGS[name]] if name in SETTINGS else ""

    def _file_of(self, name: str) -> Path:
        replacements = files_for(name, self._own) if self._own else []
        return next(filter(Path.is_file, replacements), BUILT_IN / f"{name}.md")


def fill(template: str, fields: Mapping[str, object]) -> str:
    """Braces that name no field stay as they are."""
    return re.sub(FIELD, lambda field: str(fields.get(field[1], field[0])), template)


def files_for(name: str, folder: Path) -> list[Path]:
    return [folder / f"{name}{suffix}" for suffix in SUFFIXES]


def stray_files(folder: Path) -> list[str]:
    """Those that look like prompts, but replace none."""
    names = built_in_names()
    return sorted(file.name for file in folder.glob("*") if file.suffix in SUFFIXES and file.stem not in names)


def built_in_names() -> list[str]:
    return sorted(file.stem for file in BUILT_IN.glob("*.md"))
