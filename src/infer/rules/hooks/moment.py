"""Where a turn stands, and whether a reminder or hook is due there."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from infer.core.messages import Json
from infer.host.settings.keys import below

INTERVAL = 4
THRESHOLD = 3


class Moment(NamedTuple):
    point: str
    step: int  # the number of the latest request, within the conversation
    steps_left: int  # in this turn, after that request
    details: Json

    def suits(self, entry: Json, *, has_fired: bool) -> bool:
        if entry["hook"] != self.point or not self._concerns(entry["tools"]):
            return False
        by_trigger: dict[str, bool] = {
            "always": True,
            "once": not has_fired,
            "interval": self.step % (entry["interval"] or INTERVAL) == 0,
            "turns_before_max": self.steps_left <= (entry["threshold"] or THRESHOLD),
        }
        return by_trigger[entry["trigger"]]

    def _concerns(self, tools: list[str]) -> bool:
        if not (tools and "tool" in self.details):
            return True
        return any(fnmatchcase(self.details["tool"], below(("tools",), name)[-1]) for name in tools)
