"""The process that turns a repository or a folder into GGUF files."""

import sys
from pathlib import Path

from infer.core.errors import InferError
from infer.host.downloads.hub import Repository
from infer.host.downloads.process import filling, need_space, stage
from infer.models.local.convert import SHRINKAGE, Checkpoint
from infer.models.local.source import choose_gguf

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def fetch(place: str, variant: str, store: Path) -> None:
    with filling(store) as (work, result):
        if place.startswith("/"):
            _convert(Path(place), result)
        else:
            _download(Repository(place, work), variant, result)


def _download(repository: Repository, variant: str, result: Path) -> None:
    if names := choose_gguf(repository.names, variant):
        files = repository.look_up(names)
        need_space(repository.folder, repository.missing_bytes(files))
        repository.download(files, stage("Downloading"))
        repository.folder.replace(result)
        return
    names = [name for name in repository.names if name.startswith("model") and name.endswith(".safetensors")]
    if not names:
        raise InferError(f"{repository.name} has no GGUF or safetensors weights. Name a repository with GGUF files.")
    descriptions = repository.look_up(name for name in DESCRIPTIONS if name in repository.names)
    repository.download(descriptions, lambda done, total: None)
    Checkpoint(repository.folder)  # refuses before the large download
    files = repository.look_up(names)
    need_space(repository.folder, repository.missing_bytes(files) + SHRINKAGE * sum(file.size for file in files))
    repository.download(files, stage("Downloading"))
    _convert(repository.folder, result)


def _convert(folder: Path, result: Path) -> None:
    size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    if not size:
        raise InferError(f"{folder} has no GGUF or safetensors weights. Name a GGUF file, or a folder with one.")
    checkpoint = Checkpoint(folder)
    result.mkdir(parents=True)
    need_space(result, SHRINKAGE * size)
    checkpoint.convert(result / "model-Q8_0.gguf", stage("Converting"))


if __name__ == "__main__":
    fetch(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
