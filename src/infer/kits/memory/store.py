"""One user's memory. The files are the only state; `Memory(settings, user)` needs no conversation."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from hashlib import sha256
from zoneinfo import ZoneInfo

from infer.core.context import Settings, User
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.host.files import locked, make_private_folder, write_private
from infer.host.users.personal import place_of
from infer.kits.memory import index
from infer.kits.memory.catalog import LABELS, WHEN, Card, current_cards, label, ranked
from infer.kits.memory.notes import Note, one_line


class Memory:
    def __init__(self, settings: Settings, user: User) -> None:
        self.folder = place_of("memory", settings, user)
        self.index = self.folder / "MEMORY.md"
        self._home, self._zone = settings.home, user.timezone
        if self.folder.is_file():
            raise ToolError(f"{self.folder} is a file. Memory needs a folder: name one with --memory.")

    def entity(self, entity_id: str) -> Note | None:
        file = self._file_of(entity_id)
        return self._read(file) if (self.folder / file).is_file() else None

    def episodes_of(self, entity_id: str) -> list[Note]:
        """The newest first."""
        return self.search("", [label("context", one_line(entity_id))], limit=None)

    def search(self, query: str, labels: Sequence[str] = (), limit: int | None = 20) -> list[Note]:
        cards = self._cards(*labels)
        return [self._read(file) for file in ranked(cards, query, len(cards) if limit is None else limit)]

    def store(
        self,
        entity_id: str,
        *,
        kind: str = "",
        name: str = "",
        facts: Sequence[str] = (),
        tags: Sequence[str] = (),
        relations: Sequence[Json] = (),
        created: str = "",
        updated: str = "",
    ) -> Note:
        """Facts, tags and relations are added to those that the entity has."""
        with self._editing(entity_id, updated) as note:
            note.add_facts(list(facts))
            note.fields |= _filled(name=one_line(name))
            note.metadata |= _filled(
                type=one_line(kind),
                tags=_merged(note.tags, [one_line(tag) for tag in tags]),
                relations=_merged(note.relations, relations),
                created=note["created"] or created or self._now(),
            )
        return note

    def add_episode(
        self, summary: str, *, kind: str, context: str = "", tags: Sequence[str] = (), ts: str = "", known_as: str = ""
    ) -> str:
        """Its id. One that is `known_as` an id already here is not added twice."""
        with self._lock():
            episode_id = known_as or f"ep_{time.time_ns()}"
            fields = _filled(id=episode_id, type=kind, ts=ts or self._now(), context=context, tags=list(tags))
            if not (path := self.folder / _episode_file(episode_id)).exists():
                write_private(path, Note({"metadata": fields}, summary.strip()).as_markdown().encode(errors="replace"))
        return episode_id

    def forget_fact(self, entity_id: str, fact: str) -> None:
        self._require(entity_id)
        with self._editing(entity_id) as note:
            if not note.remove_fact(fact):
                raise ToolError(f"{entity_id} has no such fact. Give its whole text, as memory_recall shows it.")
        self._cards()  # the cache forgets too

    def forget_entity(self, entity_id: str) -> int:
        """How many episodes went with it."""
        episodes = self._cards(label("context", one_line(entity_id)))
        if not episodes:
            self._require(entity_id)
        with self._lock():
            file = self._file_of(entity_id)
            index.replace(self.index, file)
            self._delete(file, *episodes)
        return len(episodes)

    def forget_episode(self, episode_id: str) -> None:
        if not (self.folder / (file := _episode_file(episode_id))).is_file():
            raise ToolError(f"There is no episode {episode_id}. Find its id with memory_search.")
        self._delete(file)

    def reindex(self) -> int:
        """Make MEMORY.md follow files that were added, changed or deleted by hand. How many entities there are."""
        with self._lock():
            cards = self._cards()
            files = [file for file in cards if label("type", "episode") not in cards[file][LABELS]]
            entities = [self._line(file, self._read(file)) for file in sorted(files, key=lambda f: (cards[f][WHEN], f))]
            index.rewrite(
                self.index, [*(line for line in index.lines_of(self.index) if not index.file_in(line)), *entities]
            )
        return len(files)

    @contextmanager
    def _editing(self, entity_id: str, when: str = "") -> Iterator[Note]:
        with self._lock():
            path = self.folder / (file := self._file_of(entity_id))
            exists = path.exists()
            note = Note.read(path) if exists else Note({"metadata": {"id": one_line(entity_id)}}, "")
            summary = note.summary
            yield note
            note.metadata["updated"] = when or self._now()
            write_private(path, note.as_markdown())
            if not exists:
                index.append(self.index, self._line(file, note))
            elif note.summary != summary:
                index.replace(self.index, file, self._line(file, note))

    @contextmanager
    def _lock(self) -> Iterator[None]:
        make_private_folder(self.folder)
        (self.folder / ".lock").touch(0o600)
        with locked(self.folder / ".lock"):
            yield

    def _file_of(self, entity_id: str) -> str:
        """A file that infer did not name, such as inference-gateway's `project/slug.md`, is known by its name."""
        if not (entity_id := one_line(entity_id)):
            raise ToolError("Give an entity_id, such as contact:ada@example.com.")
        is_name = re.fullmatch(r"([^./][^/]*/)?(?!(?i:memory)$)[^./][^/]*", entity_id)
        if is_name and os.path.isfile(self.folder / f"{entity_id}.md"):
            return f"{entity_id}.md"
        return _file_name(entity_id)

    def _read(self, file: str) -> Note:
        note = Note.salvage(self.folder / file)
        note.metadata["id"] = _id_of(file, note)
        return note

    def _line(self, file: str, note: Note) -> str:
        return index.line_for(_id_of(file, note), file, note.summary)

    def _cards(self, *labels: str) -> dict[str, Card]:
        cards = current_cards(self.folder, self._home)
        for wanted in labels:
            cards = {file: card for file, card in cards.items() if wanted in card[LABELS]}
        return cards

    def _require(self, entity_id: str) -> None:
        if not self.entity(entity_id):
            raise ToolError(f"There is no entity {entity_id}. Find its id with memory_search.")

    def _delete(self, *files: str) -> None:
        for file in files:
            (self.folder / file).unlink(missing_ok=True)
        self._cards()  # the cache forgets too

    def _now(self) -> str:
        return datetime.now().astimezone(ZoneInfo(self._zone) if self._zone else None).isoformat(timespec="seconds")


def _file_name(any_id: str) -> str:
    key = any_id.casefold()
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", key) and key != "memory":
        return f"{key}.md"
    readable = re.sub(r"[\W_]+", "-", key)[:40].strip("-")
    return f"{readable}-{sha256(key.encode()).hexdigest()[:12]}.md".lstrip("-")


def _episode_file(episode_id: str) -> str:
    return f"episodes/{_file_name(one_line(episode_id))}"


def _id_of(file: str, note: Note) -> str:
    """A file that was renamed or copied goes by its new name."""
    is_its_own = note["id"] and file in (_file_name(note["id"]), _episode_file(note["id"]))
    return note["id"] if is_its_own else file.removesuffix(".md")


def _merged(old: list[object] | list[str], new: Sequence[object]) -> list[object]:
    every = [*old, *new]
    return [item for at, item in enumerate(every) if item and item not in every[:at]]


def _filled(**fields: object) -> Json:
    return {key: value for key, value in fields.items() if value}
