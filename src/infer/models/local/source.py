"""What the user named after `local:`, and where its files are."""

import zlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.host.settings.places import absolute

QUANTISATIONS = ("Q4_K_M", "Q5_K_M", "Q4_K_S", "Q6_K", "Q8_0", "Q4_0")  # the best trade of size for quality first


class Source(NamedTuple):
    name: str
    place: str  # an absolute path, or a repository's `owner/name`
    variant: str  # a quantisation or a file name
    store: Path  # holds what was downloaded or converted, and exists only once that is whole
    state: Path  # describes the running server

    @property
    def on_hub(self) -> bool:
        return not self.place.startswith("/")

    def weights(self) -> Path | None:
        """The GGUF file to serve, or None if it has yet to be downloaded or converted."""
        place = Path(self.place)
        if not self.on_hub and place.is_file():
            return place
        if not self.on_hub and (names := choose_gguf((file.name for file in place.iterdir()), self.variant)):
            return place / names[0]
        return min(self.store.glob("*.gguf"), default=None)


def states_folder(settings: Settings) -> Path:
    return settings.home / ".infer" / "local"


def locate(settings: Settings, named: str) -> Source:
    resolve = partial(absolute, home=settings.home, workspace=settings.workspace)
    text = named or settings["local.model"]
    place, _, variant = (text, "", "") if resolve(text).exists() else text.partition(":")
    path = resolve(place)
    # A folder in a cloned repository must not stand in for a configured `owner/name`.
    if place.startswith(("/", ".", "~")) or (named and path.exists()) or "/" not in place:
        if not place or not path.exists():
            raise UsageError(f"There is no model at {path}. Name a GGUF file, a folder or a hub's `owner/repository`.")
        path = path.absolute()
        name, place = path.name.removesuffix(".gguf"), str(path)
        version = max(file.stat().st_mtime_ns for file in (path, *path.glob("*.safetensors")))
    else:
        owner, name, *file = place.split("/", 2)
        place, variant, version = f"{owner}/{name}", variant or "".join(file), 0
    label = f"{name}-{zlib.crc32(repr((place, variant.lower(), version)).encode()):08x}"
    store = resolve(settings["local.directory"]) / label
    return Source(name, place, variant, store, states_folder(settings) / f"{label}.json")


def choose_gguf(files: Iterable[str], variant: str) -> list[str]:
    """One model's GGUF file, or all its shards in order. Empty if there are none to choose from."""
    import re

    models: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.endswith(".gguf") and not re.search("mmproj|imatrix", file, re.IGNORECASE):
            models.setdefault(re.sub(r"(-\d{5}-of-\d{5})?\.gguf$", "", file), []).append(file)
    for wanted in [variant] if variant else QUANTISATIONS:
        ending = re.compile(rf"(^|[-._/]){re.escape(wanted.removesuffix('.gguf'))}$", re.IGNORECASE)
        for model in sorted(models, key=len):
            if wanted in models[model] or ending.search(model):
                return models[model]
    if variant:
        raise InferError(f"No GGUF file matches {variant!r}. Choose from: {', '.join(models) or 'none'}.")
    return next(iter(models.values()), [])
