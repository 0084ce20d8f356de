"""Long pastes and images, which stand in the draft as short labels."""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from infer.core.context import Settings
from infer.host.files.attachments import image_type
from infer.host.terminal import harmless

MAX_CHARACTERS = 10_000
MAX_LINES = 100
LABEL = r"\[(?:paste|image) \d+: [^\]\n]*\]"
MAX_PATH = 4096


class Pastes:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._meanings: dict[str, str] = {}

    def take(self, pasted: str) -> str:
        """What goes into the draft for a paste or a dropped file."""
        if len(pasted) < MAX_PATH and (images := self._dropped_images(pasted.strip())):
            return " ".join(map(self.image, images))
        return self.shorten(pasted)

    def shorten(self, text: str) -> str:
        text = harmless(text.replace("\r\n", "\n").replace("\r", "\n"))
        lines = text.rstrip("\n").count("\n") + 1
        if lines <= MAX_LINES and len(text) <= MAX_CHARACTERS:
            return text
        return self._label("paste", f"{lines:,} lines" if lines > 1 else f"{len(text):,} characters", text)

    def image(self, path: Path) -> str:
        return self._label("image", harmless(path.name).replace("]", ""), f' @"{path}" ')

    def expand(self, draft: str) -> str:
        """Text behind a label never becomes a command, since the user has not seen how it begins."""
        text = re.sub(LABEL, lambda label: self._meanings.get(label[0], label[0]), draft)
        is_disguised = draft.lstrip().startswith("[") and text.lstrip().startswith(("!", "/"))
        return f"Pasted:\n{text}" if is_disguised else text

    def label_ending(self, text: str) -> str:
        return next((label for label in self._meanings if text.endswith(label)), "")

    def images_in(self, draft: str) -> list[str]:
        """The names of the images that the draft would attach."""
        from infer.app.typed.mentions import existing_paths

        mentions = " ".join(
            [draft, *(self._meanings.get(label, "") for label in re.findall(LABEL, draft) if label[1] == "i")]
        )
        paths = dict.fromkeys(path for _, path in existing_paths(self._settings, mentions))
        return [harmless(path.name) for path in paths if _is_image(path)]

    def _label(self, kind: str, summary: str, meaning: str) -> str:
        label = f"[{kind} {len(self._meanings) + 1}: {summary}]"
        self._meanings[label] = meaning
        return label

    def _dropped_images(self, text: str) -> list[Path]:
        """Terminals give a dropped file's path bare, quoted, escaped or as a URL."""
        from infer.host.settings.places import absolute

        spellings = [[text]]
        with suppress(ValueError):
            spellings.append(shlex.split(text))
        for words in spellings:
            names = [unquote(word[7:]) if word.startswith("file://") else word for word in words]
            if all(name.startswith(("/", "~/", "./")) and '"' not in name for name in names):
                paths = [absolute(name, self._settings.home, self._settings.workspace) for name in names]
                if all(map(_is_image, paths)):
                    return paths
        return []


def _is_image(path: Path) -> bool:
    if os.path.isfile(path):
        with suppress(OSError), path.open("rb") as file:
            return bool(image_type(file.read(12)))
    return False
