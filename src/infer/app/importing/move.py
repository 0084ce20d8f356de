"""One import: it adds to the user's own files, replaces nothing, and keeps account."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from infer.core.errors import InferError
from infer.host.files import read_text
from infer.host.files.documents import parse_data
from infer.host.settings.layers import Settings
from infer.host.settings.load import load

ADDED, PRESENT, KEPT, LEFT = "added", "already here", "kept yours", "not carried"
NO_EQUIVALENT = "infer has no such setting"


class Item(NamedTuple):
    outcome: str
    what: str  # a name, never a value: that may be a secret
    note: str


class Move:
    def __init__(self, settings: Settings, *, dry_run: bool) -> None:
        self.settings = settings
        self.dry_run = dry_run
        self.folder = settings.home / ".infer"
        # What the user has everywhere, whatever this project, shell or command line says.
        self.own = load(settings.home, {name: text for name, text in settings.env.items() if name[:6] != "INFER_"})
        if self.own.faults:
            raise self.own.faults[0]
        self.items: list[Item] = []
        self.grants: list[str] = []  # the hosts and programs that it brings in

    def carry(self, what: str, theirs: object, ours: object, write: Callable[[], object], note: str = "") -> bool:
        """Writes only if `ours` is None, and returns whether it was."""
        if ours is not None:
            self.items.append(Item(PRESENT, what, "") if ours == theirs else Item(KEPT, what, "yours differs"))
            return False
        if not self.dry_run:
            write()
        self.items.append(Item(ADDED, what, note))
        return True

    def leave(self, what: str, why: str = NO_EQUIVALENT) -> None:
        self.items.append(Item(LEFT, what, why))


@contextmanager
def reading(path: Path) -> Iterator[Any]:
    """A file's data, empty if there is no such file. Data of the wrong shape, met in the block, is the file's fault."""
    data = parse_data(path, read_text(path)) if path.exists() else None
    try:
        yield data or {}
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InferError(
            f"{path} is not laid out as that product's manual shows. Correct it, and run again."
        ) from error


def main_file(source: Path, name: str) -> Path:
    """The user may name a product's folder, or its main file."""
    return source if source.is_file() else source / name
