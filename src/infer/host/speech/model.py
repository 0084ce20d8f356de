"""Which Whisper the user named, and where its files are."""

import zlib
from functools import partial
from pathlib import Path

from infer.core.context import Context
from infer.core.errors import InferError
from infer.host import extras
from infer.host.downloads.locks import turn_to_set_up
from infer.host.downloads.process import follow
from infer.host.downloads.progress import ProgressBar
from infer.host.processes import module_command
from infer.host.settings.places import absolute

SYNONYMS = {"large": "large-v3", "turbo": "large-v3-turbo"}


def prepare(ctx: Context) -> Path:
    """The folder of a model that is ready to run, downloaded and converted if need be."""
    settings = ctx.settings
    if not settings["speech_to_text.enabled"]:
        raise InferError("Speech to text is off. Switch it on: infer config set speech_to_text.enabled true")
    extras.require("voice", "Speech to text")
    resolve = partial(absolute, home=settings.home, workspace=settings.workspace)
    place = settings["speech_to_text.model"]
    if place.startswith(("/", ".", "~")):
        folder = resolve(place)
        if (folder / "model.bin").is_file():
            return folder
        if not (folder / "model.safetensors").is_file():
            raise InferError(f"{folder} has no model.bin or model.safetensors. Check speech_to_text.model.")
        place = str(folder)
    elif "/" not in place:
        place = f"openai/whisper-{SYNONYMS.get(place, place)}"
    models = resolve(settings["speech_to_text.models_dir"] or settings["local.directory"])
    store = models / f"{Path(place).name}-{zlib.crc32(place.encode()):08x}"
    if not store.exists():
        if not (place.startswith("/") or settings["speech_to_text.auto_download"]):
            raise InferError(f"{place} is not in {models}. Set speech_to_text.auto_download to true, or name a folder.")
        try:
            _fetch(ctx, place, store)
        except OSError as error:
            raise InferError(f"Cannot set up {place}: {error}. Check speech_to_text.models_dir.") from error
    return store


def _fetch(ctx: Context, place: str, store: Path) -> None:
    name, log = Path(place).name, Path(f"{store}.log")
    with turn_to_set_up(name, store, ctx.notify, ctx.cancel) as lock:
        if not store.exists():
            command = module_command(f"{__package__}.fetch", place, store)
            follow(ctx.settings, command, ProgressBar(name, ctx.notify), log, lock, ctx.cancel)
    if not store.exists():
        raise InferError(f"Could not prepare {name}. Check speech_to_text.model; the log is {log}.")
