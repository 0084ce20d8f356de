"""The text that infer says to the model, kept in files."""

import re
from pathlib import Path

from infer.core.context import Settings
from infer.core.errors import InferError

BUILT_IN = Path(__file__).parents[1] / "prompts"


class PromptFiles:
    def __init__(self, settings: Settings) -> None:
        self._own = settings.path("prompts.directory") if settings["prompts.directory"] else None
        if self._own and not self._own.is_dir():
            raise InferError(f"There is no folder {self._own} of prompts. Make it: infer prompts export {self._own}")

    def __call__(self, name: str, /, **fields: object) -> str:
        text = self.file_of(name).read_text("utf-8-sig", "replace").strip()
        return re.sub(r"\{(\w+)\}", lambda field: str(fields.get(field[1], field[0])), text) if fields else text

    def file_of(self, name: str) -> Path:
        replacements = files_for(name, self._own) if self._own else []
        return next(filter(Path.is_file, replacements), BUILT_IN / f"{name}.md")


def files_for(name: str, folder: Path) -> list[Path]:
    return [folder / f"{name}.md", folder / f"{name}.txt"]


def built_in_names() -> list[str]:
    return sorted(file.stem for file in BUILT_IN.glob("*.md"))
