"""Which projects the user trusts, and with what content: a digest of each guarded file, kept in ~/.infer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from infer.host.files import cached, locked, write_private
from infer.host.settings.entries import first_few
from infer.host.settings.places import Project

if TYPE_CHECKING:
    from infer.host.settings.layers import Settings

RECORD = ".infer/trusted.json"
MODEL_URLS = ("url", "gateway.url", "models.*.base_url", "models.*.api_base")

Digests = dict[str, str]  # by the file's path within the project


class Untrusted(NamedTuple):
    folder: Path
    ignored: list[str]  # keys, and whole files
    names_url: bool
    changed: bool  # whether it was trusted with other content

    @property
    def notice(self) -> str:
        return f"{self._state}: ignored {first_few(self.ignored)}. Run `infer trust` to apply them."

    @property
    def error(self) -> str:
        """Why the run stops, where `names_url` holds."""
        return f"{self._state} and names a model URL, so nothing was sent.\nCheck its settings, then run `infer trust`."

    @property
    def _state(self) -> str:
        return f"The project {self.folder} " + (
            "has changed since you trusted it" if self.changed else "is not trusted"
        )


def trusted_projects(home: Path) -> dict[str, Digests]:
    """A record that is missing or damaged trusts nothing."""
    try:
        return {folder: dict(files) for folder, files in dict(json.loads((home / RECORD).read_bytes())).items()}
    except (OSError, ValueError, TypeError):
        return {}


def is_trusted(home: Path, project: Project) -> bool:
    recorded = trusted_projects(home).get(str(project.folder))
    return recorded is not None and digests(home, project).items() <= recorded.items()


def digests(home: Path, project: Project) -> Digests:
    def derive() -> Digests:
        return {str(path.relative_to(project.folder)): digest(path) for path in project.guarded}

    return cached(home, "digests", project.guarded, derive, str(project.folder)) if project.guarded else {}


def digest(path: Path) -> str:
    from hashlib import file_digest

    try:
        with path.open("rb") as file:
            return file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def trust(settings: "Settings") -> None:
    """Trust the project as it is now. Load the settings again to apply it."""
    with _record(settings.home) as projects:
        projects.setdefault(str(settings.project.folder), {}).update(digests(settings.home, settings.project))


@contextmanager
def own_change(settings: "Settings", path: Path) -> Iterator[None]:
    """Keeps the project trusted while infer writes one of its files, but only if nothing in it was being ignored."""
    folder = settings.project.folder
    before = digests(settings.home, settings.project)
    yield
    if not settings.untrusted and (path in settings.project.guarded or settings.project.infer_folder in path.parents):
        with _record(settings.home) as projects:
            projects.setdefault(str(folder), {}).update(before | {str(path.relative_to(folder)): digest(path)})


def revoke(home: Path, folder: Path) -> bool:
    """Whether there was anything to revoke."""
    with _record(home) as projects:
        return projects.pop(str(folder), None) is not None


@contextmanager
def _record(home: Path) -> Iterator[dict[str, Digests]]:
    with locked(home / ".infer/locks/trust"):
        projects = trusted_projects(home)
        yield projects
        write_private(home / RECORD, json.dumps(projects, indent=2) + "\n")
