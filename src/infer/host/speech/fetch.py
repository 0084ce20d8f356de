"""The process that turns a repository or a folder into a model for CTranslate2."""

import sys
from pathlib import Path

from infer.core.errors import InferError
from infer.host.downloads.hub import Repository
from infer.host.downloads.process import filling, need_space, stage
from infer.host.speech.convert import SHRINKAGE, convert

DESCRIPTIONS = ("config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json")
VOCABULARIES = ("vocabulary.json", "vocabulary.txt")


def fetch(place: str, store: Path) -> None:
    with filling(store) as (work, result):
        folder = Path(place) if place.startswith("/") else _download(Repository(place, work))
        if (folder / "model.bin").exists():
            folder.replace(result)
        else:
            convert(folder, result)


def _download(repository: Repository) -> Path:
    weights = next((name for name in ("model.bin", "model.safetensors") if name in repository.names), None)
    if not weights:
        raise InferError(f"{repository.name} has no model.bin or model.safetensors. Check speech_to_text.model.")
    files = repository.look_up(name for name in (*DESCRIPTIONS, *VOCABULARIES, weights) if name in repository.names)
    need_space(repository.folder, repository.missing_bytes(files) + SHRINKAGE * files[-1].size)
    repository.download(files, stage("Downloading"))
    return repository.folder


if __name__ == "__main__":
    fetch(sys.argv[1], Path(sys.argv[2]))
