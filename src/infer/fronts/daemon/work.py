"""What the daemon offers to those that give it work, and to the handlers that do the work."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from infer.core.cancel import Cancel
from infer.core.channels import Channel, Notes
from infer.core.messages import Json
from infer.host.settings.layers import Settings


class Job(NamedTuple):
    """It runs at least once: after a crash it runs again, perhaps on another machine, and must pick up its work."""

    kind: str  # a key of HANDLERS
    id: str  # a job with an id that was seen before is dropped
    lane: str  # the jobs of one lane run one at a time, in the order in which they were submitted
    payload: Json


# For each kind, a module with `handle(daemon, job, cancel)`, whose result is JSON. `cancel` is set by `stop_lane`.
# If it has `give_up(daemon, job)`, that is called instead for a job that was cut off too often.
HANDLERS: dict[str, str] = {
    "chat": "infer.fronts.daemon.chats.turn",
    "schedule": "infer.fronts.daemon.schedules",
    "heartbeat": "infer.fronts.daemon.heartbeat",
    "row": "infer.fronts.daemon.rows",
}

# Modules with `run(daemon, stop)`, each on a thread of its own in every daemon, which submit jobs until `stop`.
SOURCES: list[str] = [
    "infer.fronts.daemon.schedules",
    "infer.fronts.daemon.heartbeat",
    "infer.fronts.daemon.chats.listening",
]


class Daemon(Protocol):
    @property
    def settings(self) -> Settings: ...

    @property
    def channels(self) -> Mapping[str, Channel]:
        """Those that are switched on."""

    @property
    def notes(self) -> Notes: ...

    @property
    def is_leaving(self) -> bool:
        """If so, `cancel` is set because the job moves to another daemon: say nothing, and leave it unfinished."""

    def submit(self, job: Job) -> None:
        """It is on disk when this returns."""

    def stop_lane(self, lane: str) -> bool:
        """Cancel the lane's first unfinished job, on whichever machine that is. False if it has none."""

    def signal(self, topic: str, value: Any) -> None:
        """Only a topic's first value counts. It is kept, so that a job that runs again still finds it."""

    def wait_for(self, topic: str, seconds: float, cancel: Cancel) -> Any:
        """The topic's value, or None if there is none in time."""

    def leading(self, name: str, stop: Cancel) -> AbstractContextManager[Cancel]:
        """Waits until no other daemon is in a block of this name, or raises Cancelled at `stop`.

        The token that it yields is set at `stop`, and if the lease is lost: then leave the block, and ask again.
        """
