"""The editor, as a worker thread reaches it: each call waits for the event loop."""

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any, TypeVar

from acp import Client, RequestError, schema

from infer.core.cancel import Cancel
from infer.core.errors import Cancelled
from infer.core.messages import Json
from infer.host.background_loop import result_of

T = TypeVar("T")


class Editor:
    def __init__(self, client: Client, session_id: str, has_forms: bool) -> None:
        self.session_id, self.has_forms = session_id, has_forms
        self.stop = Cancel()  # ends the wait for an answer
        self._client = client
        self._loop = asyncio.get_running_loop()
        self._latest: dict[type, object] = {schema.AgentPlanUpdate: schema.AgentPlanUpdate(entries=[])}

    def update(self, update: Any) -> None:
        sending = self._client.session_update(session_id=self.session_id, update=update)
        with suppress(ConnectionError, CancelledError):  # the editor has gone, and the turn is being stopped
            asyncio.run_coroutine_threadsafe(sending, self._loop).result()

    def update_if_changed(self, update: Any) -> None:
        """For the updates that replace the last one of their kind."""
        if self._latest.get(type(update)) != update:
            self._latest[type(update)] = update
            self.update(update)

    def choose(self, subject: schema.ToolCallUpdate, options: Sequence[schema.PermissionOption]) -> str | None:
        """The id of the option, or None if the editor cannot ask."""
        asking = self._client.request_permission(session_id=self.session_id, tool_call=subject, options=[*options])
        if not (response := self._answer(asking)):
            return None
        if not isinstance(response.outcome, schema.AllowedOutcome):
            raise Cancelled
        return response.outcome.option_id

    def fill_in(self, message: str, fields: Json) -> Json:
        """What the user entered in a form. Nothing if they declined."""
        form = schema.ElicitationSchema.model_validate({"type": "object", "properties": fields})
        mode = schema.ElicitationFormSessionMode(session_id=self.session_id, requested_schema=form)
        response = self._answer(self._client.create_elicitation(message=message, mode=mode))
        return response.content or {} if isinstance(response, schema.AcceptElicitationResponse) else {}

    def _answer(self, asking: Coroutine[Any, Any, T]) -> T | None:
        try:
            return result_of(asyncio.run_coroutine_threadsafe(asking, self._loop), self.stop)
        except ConnectionError:
            raise Cancelled from None
        except (RequestError, ValueError):  # an error, or a reply that is not in the protocol
            return None
