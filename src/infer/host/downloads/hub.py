"""Files from a Hugging Face repository. The client's own downloads start over after an interruption; these resume."""

import hashlib
import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import httpx2
from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url, model_info
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars  # type: ignore[attr-defined]

from infer.core.errors import InferError

SHA256_DIGITS = 64


class File(NamedTuple):
    url: str
    path: Path
    size: int
    etag: str  # of a large file, its SHA-256

    @property
    def bytes_here(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


class Repository:
    def __init__(self, name: str, work: Path) -> None:
        disable_progress_bars()
        self.name = name
        with self._explained():
            info = model_info(name, timeout=30)
        self.names = [file.rfilename for file in info.siblings or ()]
        self._commit = str(info.sha)
        self.folder = work / Path(self._commit).name
        self.folder.mkdir(parents=True, exist_ok=True)
        for outdated in set(work.iterdir()) - {self.folder}:
            shutil.rmtree(outdated)

    def look_up(self, names: Iterable[str]) -> list[File]:
        files = []
        for name in names:
            url = hf_hub_url(self.name, name, revision=self._commit)
            with self._explained():
                found = get_hf_file_metadata(url, timeout=30)
            files.append(File(url, self.folder / Path(name).name, found.size or 0, found.etag or ""))
        return files

    @staticmethod
    def missing_bytes(files: list[File]) -> int:
        return sum(file.size - file.bytes_here for file in files)

    def download(self, files: list[File], advance: Callable[[int, int], None]) -> None:
        total = sum(file.size for file in files)

        def report() -> None:
            advance(total - self.missing_bytes(files), total)

        class Reporting(io.BufferedWriter):
            def write(self, data: Any) -> int:
                written = super().write(data)
                report()
                return written

        report()
        for file in files:
            with self._explained(), Reporting(io.FileIO(file.path, "a")) as out:
                http_get(
                    file.url, out, resume_size=file.bytes_here, expected_size=file.size, headers=build_hf_headers()
                )
            _verify(file)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except errors.HFValidationError as error:
            raise InferError(f"{self.name!r} is neither a path nor a hub's `owner/repository`.") from error
        except errors.HfHubHTTPError as error:
            status = error.response.status_code
            remedy = "Check the name; a private or gated model needs HF_TOKEN." if status < 429 else "Try again later."
            raise InferError(f"The hub refused {self.name} (HTTP {status}). {remedy}") from error
        except (httpx2.HTTPError, OSError) as error:
            cause = str(error).partition("\n")[0] or type(error).__name__
            raise InferError(f"Cannot download {self.name}: {cause}\nRun the command again to resume.") from error


def _verify(file: File) -> None:
    if len(file.etag) != SHA256_DIGITS:
        return
    with file.path.open("rb") as content:
        digest = hashlib.file_digest(content, "sha256").hexdigest()
    if digest != file.etag:
        file.path.unlink()
        raise InferError(f"{file.path.name} arrived damaged and was removed. Run the command again.")
