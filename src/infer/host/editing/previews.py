"""An approval holds only for the file as it was when the user saw the preview."""

import json

from infer.core.context import Context
from infer.core.messages import Json
from infer.host.editing.disk import Changed


class Previews:
    def __init__(self, ctx: Context) -> None:
        self._states: dict[str, object] = {}  # by call

    def remember(self, arguments: Json, state: object) -> None:
        self._states[json.dumps(arguments, sort_keys=True)] = state

    def confirm(self, arguments: Json, state: object) -> None:
        if self._states.pop(json.dumps(arguments, sort_keys=True), state) != state:
            raise Changed
