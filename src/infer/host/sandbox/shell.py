"""The commands of one conversation, and the sandboxes that they run in."""

import threading
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.events import CommandOutput
from infer.host.bash.read_only import only_reads_with_git
from infer.host.sandbox.backend import open_sandbox
from infer.host.sandbox.boundary import Boundary
from infer.host.sandbox.environment import confined_environment, download_folders, unconfined_environment
from infer.host.sandbox.job import Job
from infer.host.sandbox.launch import Backend
from infer.host.sandbox.output import Output
from infer.host.sandbox.sandbox import Sandbox
from infer.host.sandbox.watch import Watch
from infer.host.secrets import Secrets

READING, OFFLINE, NETWORK, FULL = "reading", "offline", "network", "full"
SHAPING_SETTINGS = (
    "session",
    "sandbox.backend",
    "sandbox.read_only",
    "sandbox.pass_env",
    "tools.sandbox.directories",
    "tools.sandbox.protected_paths",
)


class Outcome(NamedTuple):
    job: Job
    notes: list[str]  # what the sandbox did besides running the command
    name: str  # the job's id, if the user sent it to the background


class Shell:
    """There is one sandbox for each level of access in use."""

    def __init__(self, ctx: Context) -> None:
        self.jobs: dict[str, Job] = {}  # those started in the background, by id
        self._foreground: Job | None = None
        self._ctx = ctx
        self._lock = threading.RLock()
        self._boundary: Boundary | None = None
        self._footing: list[object] = []
        self._sandboxes: dict[str, Sandbox] = {}
        self._environments: dict[bool, dict[str, str]] = {}
        self._watch: Watch | None = None
        self._unchecked = False  # whether a confined process may have run since the last inspection
        self._notes: list[str] = []

    def level(self, escalate: str | None = None) -> str:
        if escalate == FULL or not self._ctx.settings["sandbox.enabled"]:
            return FULL
        return NETWORK if escalate or self._ctx.settings["sandbox.network"] else OFFLINE

    def backend(self) -> Backend:
        """What confines ordinary commands. Raises NoSandbox, whose text has the reasons and the remedy."""
        with self._lock:
            return self._sandbox(self.level()).backend

    def run(self, command: str, seconds: float, escalate: str | None = None, *, movable: bool = False) -> Outcome:
        """A `movable` command is one that the user follows: its output is shown, and it may go to the background."""
        job = self._start(command, self._level_for(command, escalate))
        self._foreground = job if movable else None
        try:
            with self._ctx.cancel.on(job.stop):
                name = "" if job.attend(seconds, self._show if movable else None) else self._keep(job, None)
        except BaseException:
            job.stop()
            raise
        finally:
            self._foreground = None
            notes = self._finish(confined=self.level(escalate) != FULL)
        self._ctx.cancel.check()
        return Outcome(job, notes, name)

    def run_in_background(self, command: str, seconds: float | None, escalate: str | None = None) -> str:
        """The job's id."""
        with self._lock:
            return self._keep(self._start(command, self._level_for(command, escalate)), seconds)

    def send_to_background(self) -> bool:
        """From any thread. False if no command is being waited for."""
        if job := self._foreground:
            job.is_released = True
        return job is not None

    def close(self) -> None:
        with self._lock:
            self._inspect(between_commands=True)
            self._close_sandboxes(*self._sandboxes)

    def _level_for(self, command: str, escalate: str | None) -> str:
        """`git status` needs no approval and no checkpoint, yet it runs whatever the repository's settings name."""
        level = self.level(escalate)
        return READING if not escalate and level != FULL and only_reads_with_git(command) else level

    def _keep(self, job: Job, seconds: float | None) -> str:
        with self._lock:
            if not job.output.path:
                job.output.keep_in_file()
            threading.Thread(target=job.wait, args=[seconds], daemon=True).start()
            self.jobs[name := str(len(self.jobs) + 1)] = job
            return name

    def _start(self, command: str, level: str) -> Job:
        self._ctx.cancel.check()
        with self._lock:
            try:
                self._inspect(between_commands=True)
                self._renew_if_stale()
                sandbox, boundary = self._sandbox(level), self._current_boundary()
                if level != FULL:
                    self._watch = self._watch or Watch(boundary, sandbox.backend)
                    self._watch.remember()
                    self._unchecked = True
                output = Output(boundary.output, self._mask_around_cut)
                return Job(command, sandbox, self._environment(level) | dict(sandbox.env), output)
            except OSError as error:
                raise ToolError(f"The command could not start: {error}") from error

    def _show(self, lines: str) -> None:
        self._ctx.front.show(CommandOutput(self._ctx.use(Secrets).mask(lines)))

    def _mask_around_cut(self, head: str, tail: str) -> tuple[str, str]:
        secrets = self._ctx.use(Secrets)
        secrets.refresh(f"{head}\n{tail}")
        return secrets.mask_around_cut(head, tail)

    def _finish(self, *, confined: bool) -> list[str]:
        with self._lock:
            if confined:
                self._inspect(between_commands=False)
            elif self._watch:
                self._watch.remember()
            notes, self._notes = self._notes, []
            return notes

    def _inspect(self, *, between_commands: bool) -> None:
        """Undo changes to protected paths, unless no command can have made them."""
        if not self._watch or (between_commands and not self._unchecked):
            return
        self._unchecked = self._is_inhabited()
        if guards := self._watch.breached(between_commands=between_commands):
            self._end_confined("a protected path was changed")  # or they could race with the repair
            if note := self._watch.restore(guards):
                self._notes.append(note)
                self._ctx.notify(note)

    def _renew_if_stale(self) -> None:
        """A mount is lost when the host replaces the file under it, as `git config` does."""
        if self._boundary and self._footing != self._survey(self._boundary):
            self._end_confined("the sandbox had to restart")
            self._boundary = self._watch = None
            self._environments.clear()
        for level, sandbox in list(self._sandboxes.items()):
            if sandbox.has_ended():
                self._close_sandboxes(level)

    def _survey(self, boundary: Boundary) -> list[object]:
        return [*(self._ctx.settings[key] for key in SHAPING_SETTINGS), *boundary.inodes()]

    def _current_boundary(self) -> Boundary:
        if not self._boundary:
            self._boundary = Boundary(self._ctx.settings)
            self._boundary.make_own_folders()
            self._footing = self._survey(self._boundary)
        return self._boundary

    def _sandbox(self, level: str) -> Sandbox:
        if level not in self._sandboxes:
            usual = self._current_boundary()
            boundary = Boundary(usual.settings, for_reading=True) if level == READING else usual
            self._sandboxes[level] = open_sandbox(boundary, network=level in (NETWORK, FULL), confined=level != FULL)
        return self._sandboxes[level]

    def _environment(self, level: str) -> dict[str, str]:
        boundary, confined = self._current_boundary(), level != FULL
        if confined not in self._environments:
            self._environments[confined] = (confined_environment if confined else unconfined_environment)(boundary)
        return self._environments[confined] | (download_folders(boundary, network=level == NETWORK) if confined else {})

    def _confined(self) -> list[Sandbox]:
        return [sandbox for level, sandbox in self._sandboxes.items() if level != FULL]

    def _is_inhabited(self) -> bool:
        return any(sandbox.inhabited for sandbox in self._confined())

    def _end_confined(self, reason: str) -> None:
        if self._is_inhabited():
            self._notes.append(f"Background processes were ended, because {reason}.")
        for sandbox in self._confined():
            sandbox.close(wait=sandbox.inhabited)
        self._close_sandboxes(READING, OFFLINE, NETWORK)
        self._unchecked = False

    def _close_sandboxes(self, *levels: str) -> None:
        for level in levels:
            if sandbox := self._sandboxes.pop(level, None):
                sandbox.close()
