"""The embedded model: a server of our own, started when it is needed."""

from collections.abc import Callable

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.events import Event, Notice
from infer.core.messages import Message
from infer.core.model import Request
from infer.models.endpoint import Endpoint
from infer.models.local.server import serve
from infer.models.remote import RemoteModel


class EmbeddedModel:
    def __init__(self, name: str, source: str, settings: Settings) -> None:
        self.name = name
        self.window: int | None = settings["local.context_size"]
        self._source = source
        self._settings = settings
        self._remote: RemoteModel | None = None

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        # The server exits when idle, so in a long chat it may be a new one each time.
        served = serve(self._settings, self._source, lambda text: show(Notice(text)), cancel)
        endpoint = Endpoint(self.name, "llamacpp", served.model, served.url, served.api_key)
        if self._remote is None:
            self._remote = RemoteModel(endpoint, self._settings)
        self._remote.endpoint = endpoint
        return self._remote.reply(request, show, cancel)

    def close(self) -> None:
        if self._remote:
            self._remote.close()
