"""The process that turns a repository or a folder into GGUF files. It reports in JSON lines on stdout."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from infer.core.errors import InferError
from infer.models.local.convert import SHRINKAGE, Checkpoint
from infer.models.local.hub import Repository
from infer.models.local.progress import size_text
from infer.models.local.source import choose_gguf

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja")


def fetch(place: str, variant: str, store: Path) -> None:
    """`store` appears whole or not at all. Downloads wait beside it, to be resumed."""
    work = Path(f"{store}.partial")
    result = work / "result"
    shutil.rmtree(result, ignore_errors=True)
    if place.startswith("/"):
        _convert(Path(place), result)
    else:
        _download(Repository(place, work), variant, result)
    result.replace(store)
    shutil.rmtree(work)


def _download(repository: Repository, variant: str, result: Path) -> None:
    if names := choose_gguf(repository.names, variant):
        files = repository.look_up(names)
        _need_space(repository.folder, repository.missing_bytes(files))
        repository.download(files, _stage("Downloading"))
        repository.folder.replace(result)
        return
    names = [name for name in repository.names if name.startswith("model") and name.endswith(".safetensors")]
    if not names:
        raise InferError(f"{repository.name} has no GGUF or safetensors weights. Name a repository with GGUF files.")
    descriptions = repository.look_up(name for name in DESCRIPTIONS if name in repository.names)
    repository.download(descriptions, lambda done, total: None)
    Checkpoint(repository.folder)  # refuses before the large download
    files = repository.look_up(names)
    _need_space(repository.folder, repository.missing_bytes(files) + SHRINKAGE * sum(file.size for file in files))
    repository.download(files, _stage("Downloading"))
    _convert(repository.folder, result)


def _convert(folder: Path, result: Path) -> None:
    size = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    if not size:
        raise InferError(f"{folder} has no GGUF or safetensors weights. Name a GGUF file, or a folder with one.")
    checkpoint = Checkpoint(folder)
    result.mkdir(parents=True)
    _need_space(result, SHRINKAGE * size)
    checkpoint.convert(result / "model-Q8_0.gguf", _stage("Converting"))


def _need_space(folder: Path, needed: float) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise InferError(
            f"The model needs {size_text(needed)} of disk space, and {size_text(free)} is free.\n"
            "Make room, or set local.directory to a folder on another disk."
        )


def _stage(stage: str) -> Callable[[int, int], None]:
    return lambda done, total: _report(stage=stage, done=done, total=total)


def _report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    try:
        fetch(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except InferError as error:
        _report(error=str(error))
