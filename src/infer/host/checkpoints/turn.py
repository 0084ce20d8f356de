"""Recording what one turn changes."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path

from infer.core.context import Context, Settings
from infer.core.errors import ToolError
from infer.host.checkpoints.index import Index, TooBig
from infer.host.checkpoints.naming import in_short, names_of
from infer.host.checkpoints.pruning import prune
from infer.host.checkpoints.store import Change, CheckpointStore, OutOfOrder
from infer.host.checkpoints.versions import UNKNOWN, Copier, is_saved
from infer.host.checkpoints.watchers import lease, set_watching, settle, watchers
from infer.host.sandbox.boundary import Boundary, within
from infer.host.sandbox.shell import Shell
from infer.host.settings.places import absolute


class Turn:
    def __init__(self, ctx: Context, title: str) -> None:
        self._ctx = ctx
        self._notices = ctx.use(Notices)
        self._store = store = CheckpointStore(ctx.settings)
        self._index = Index(store)
        self._commands: list[Callable[[], bool]] = []  # for each, whether it still runs
        self._held = ExitStack()
        self._held.callback(store.close)
        with store.transaction():
            self._id = store.begin_turn(ctx.conversation, title)
            self._held.enter_context(lease(store, self._id))

    @contextmanager
    def command(self, ctx: Context) -> Iterator[None]:
        """Changes anywhere in the workspace are this turn's until the command ends, in the background too."""
        jobs, running = ctx.use(Shell).jobs, True
        earlier, covered = set(jobs), False
        try:
            with self._store.transaction():
                self._settle()
                if covered := self._take_stock():
                    self._commands.append(lambda: running or any(job.status is None for job in started))
                    set_watching(self._store, self._id, True)
            yield
        finally:
            started = [jobs[name] for name in set(jobs) - earlier]
            running = False
            if covered:
                with self._notices.of_failure(), self._store.transaction():
                    self._settle()

    @contextmanager
    def file_tool(self, ctx: Context, path: str) -> Iterator[None]:
        store, targets = self._store, _targets(ctx, path)
        with store.transaction():
            self._settle()
            before = self._save(targets)
            for name, version in before.items():
                store.record(self._id, Change(name, version, UNKNOWN))
        try:
            yield
        finally:
            with self._notices.of_failure(), store.transaction():
                copier = Copier(store)
                for name in before:
                    store.record(self._id, Change(name, UNKNOWN, copier.save(name)))
                settle(store, self._index, self._id, known=before)

    def end(self) -> None:
        with self._held, self._notices.of_failure(), self._store.transaction():
            self._commands.clear()
            self._settle()
            if changes := self._store.changes(self._id):
                self._ctx.notify(_summary(changes))
            else:
                self._store.db.execute("DELETE FROM turns WHERE id = ?", [self._id])
            prune(self._store, self._index, self._id)

    def _settle(self) -> None:
        self._commands = [runs for runs in self._commands if runs()]
        settle(self._store, self._index, self._id)
        if not self._commands:
            set_watching(self._store, self._id, False)

    def _take_stock(self) -> bool:
        """Save the workspace as it is, if that is within the limits."""
        if self._notices.too_big:
            return False
        try:
            if holds_home(self._ctx.settings):
                raise TooBig("it is your home folder or above")
            self._index.scan(within_limits=True)
        except TooBig as reason:
            if not watchers(self._store):  # to them, every file would seem new
                self._index.forget()
            self._notices.too_big = True
            self._ctx.notify(f"What commands change in this folder cannot be undone, because {reason}.")
            return False
        return True

    def _save(self, targets: set[str]) -> dict[str, str]:
        paths = (path for target in targets for path in _touched_by_writing(target))
        inside, copier = self._store.workspace.rstrip("/") + "/", Copier(self._store)
        most = self._ctx.settings["checkpoints.max_files"]
        names = [path.removeprefix(inside) for path in islice(paths, most + 1)]
        if len(names) > most:
            self._notices.once(f"Only the first {most:,} files of a folder are saved (checkpoints.max_files).")
        return {name: copier.save(name) for name in names}


class Notices:
    """What a conversation's user needs to hear only once."""

    def __init__(self, ctx: Context) -> None:
        self.too_big = False
        self._notify = ctx.notify
        self._given: set[str] = set()

    def once(self, text: str) -> None:
        if text not in self._given:
            self._given.add(text)
            self._notify(text)

    @contextmanager
    def of_failure(self) -> Iterator[None]:
        """For the record of a change that is made already."""
        try:
            yield
        except OutOfOrder as error:
            self.once(str(error))


def holds_home(settings: Settings) -> bool:
    return within(os.path.realpath(settings.home), os.path.realpath(settings.workspace))


def _targets(ctx: Context, path: str) -> set[str]:
    """A tool may act on a link or on what it points to. It cannot act where it may not write."""
    if "\0" in path:
        return set()
    workspace = os.path.realpath(ctx.workspace)
    parent, name = os.path.split(os.path.normpath(absolute(path, ctx.settings.home, Path(workspace))))
    itself = os.path.join(os.path.realpath(parent), name)
    targets = {itself} if os.path.islink(itself) and within(itself, workspace) else set()
    with suppress(ToolError):
        targets.add(ctx.use(Boundary.of).may_write(path))
    return targets


def _touched_by_writing(path: str) -> Iterator[str]:
    """The path, its missing parents, and all that it holds."""
    yield path
    parent = path
    while not os.path.lexists(parent := os.path.dirname(parent)):
        yield parent
    if not os.path.islink(path):
        for parent, folders, files in os.walk(path):
            yield from (f"{parent}/{name}" for name in folders + files)


def _summary(changes: list[Change]) -> str:
    kept = names_of([change for change in changes if is_saved(change.before)])
    lost = names_of([change for change in changes if not is_saved(change.before)])
    parts = [f"Changed {in_short(kept)}. `infer undo` restores {'them' if kept[1:] else 'it'}."] if kept else []
    if lost:
        parts.append(f"Changed {in_short(lost)}, too big to save or unreadable, so beyond undo.")
    return " ".join(parts)
