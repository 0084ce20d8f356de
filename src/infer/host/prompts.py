"""The text that infer says to the model, kept in files."""

import re
from pathlib import Path

from infer.core.context import Settings

BUILT_IN = Path(__file__).parents[1] / "prompts"


class PromptFiles:
    def __init__(self, settings: Settings) -> None:
        self._folders = [settings.path("prompts.directory"), BUILT_IN] if settings["prompts.directory"] else [BUILT_IN]

    def __call__(self, name: str, /, **fields: object) -> str:
        files = (folder / f"{name}.md" for folder in self._folders)
        text = next(file for file in files if file.exists()).read_text("utf-8-sig", "replace").strip()
        return re.sub(r"\{(\w+)\}", lambda field: str(fields.get(field[1], field[0])), text) if fields else text
