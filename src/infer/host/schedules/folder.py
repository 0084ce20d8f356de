"""~/.infer/schedules: a YAML file for each schedule, and in `runs` how each last went."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from infer.core.context import Settings
from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.host.files import read_text, write_private
from infer.host.files.cache import FileCache
from infer.host.files.documents import read_mapping
from infer.host.schedules.schedule import Schedule, schedule_from


class Run(NamedTuple):
    at: float
    conversation: str = ""
    answer: str = ""
    error: str = ""
    refused: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        return "failed" if self.error else "refused" if self.refused else "ok"


class ScheduleFolder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.path = settings.home / ".infer/schedules"
        self._cache = FileCache(settings.home, "schedules", self.path)

    def files(self) -> list[Path]:
        return sorted(self.path.glob("[!.]*.yaml"))

    def file_of(self, schedule_id: str) -> Path:
        return self.path / f"{schedule_id}.yaml"

    def read(self, file: Path, known_keys: Json | None = None) -> Schedule:
        keys = known_keys or read_mapping(file)
        try:
            status = file.stat()
            # A file says as whom it runs and with what grants, and only ~/.infer is closed to every conversation.
            if not file.resolve().is_relative_to(self.path.parent.resolve()):
                raise UsageError("It leads out of ~/.infer, where a model could change it. Put the file itself here.")
            return schedule_from(self._settings, file.stem, status.st_mtime, keys)
        except (UsageError, OSError) as error:
            raise InferError(f"{file}: {error}") from None

    def read_all(self) -> tuple[list[Schedule], list[InferError]]:
        schedules, faults, files = [], [], self.files()
        known = self._cache.derived((file.name for file in files), self._keys_in)
        for file in files:
            try:
                schedules.append(self.read(file, known.get(file.name)))
            except InferError as fault:
                faults.append(fault)
        return schedules, faults

    def write(self, schedule_id: str, changes: Json) -> Schedule:
        """The file's other keys and its comments stay."""
        from infer.host.settings import yaml_text

        file = self.file_of(schedule_id)
        text = read_text(file) if file.exists() else ""
        for key, value in changes.items():
            text = yaml_text.put(text, (key,), value)
        write_private(file, text)
        return self.read(file)

    def remove(self, schedule_id: str) -> None:
        for file in (self.file_of(schedule_id), *self._records_of(schedule_id)):
            file.unlink(missing_ok=True)
        self._cache.forget(self.file_of(schedule_id).name)

    def last_run(self, schedule_id: str) -> Run | None:
        with suppress(OSError, ValueError, TypeError):
            return Run(**json.loads(self._records_of(schedule_id)[0].read_bytes()))
        return None

    def record(self, schedule_id: str, run: Run) -> None:
        write_private(self._records_of(schedule_id)[0], json.dumps(run._asdict()))

    def retire(self, schedule_id: str) -> None:
        """A one-off that has run is kept beside its result for a while, or nobody could look that up."""
        self.file_of(schedule_id).replace(self._records_of(schedule_id)[1])

    def retired(self) -> list[Schedule]:
        schedules = []
        for file in sorted(self.path.glob("runs/*.yaml")):
            with suppress(InferError):
                if not self.file_of(file.stem).exists():
                    schedules.append(self.read(file))
        return schedules

    def forget_retired(self, before: float) -> None:
        for schedule in self.retired():
            if (run := self.last_run(schedule.id)) and run.at < before:
                self.remove(schedule.id)

    def _keys_in(self, name: str) -> Json | None:
        with suppress(InferError):  # `read` will explain
            return read_mapping(self.path / name)
        return None

    def _records_of(self, schedule_id: str) -> tuple[Path, Path]:
        return self.path / f"runs/{schedule_id}.json", self.path / f"runs/{schedule_id}.yaml"
