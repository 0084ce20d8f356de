"""The embedded model: a server of our own, started when it is needed."""

from collections.abc import Callable

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.events import Event, Notice
from infer.core.messages import Message, text_of
from infer.core.model import Request
from infer.host.settings.schema.local import DEFAULT_MODEL
from infer.models.catalog import NO_CHARGE, Facts
from infer.models.endpoint import Endpoint
from infer.models.local.server import describe, serve
from infer.models.remote import RemoteModel

# Allowed several calls at once, the default model edits a file in the same breath as it reads it, and may never stop.
SMALL = {"max_tokens": 2048, "extra_body": {"parallel_tool_calls": False}}


class EmbeddedModel:
    def __init__(self, name: str, source: str, settings: Settings) -> None:
        self.name, self.id = name, source or settings["local.model"]
        self.names_provider = True
        self.facts = Facts(settings["local.context_size"], (NO_CHARGE,), "free")
        self.window: int | None = settings["local.context_size"]
        self._source = source
        self._settings = settings
        self._remote: RemoteModel | None = None

    def check(self) -> str:
        model = describe(self._settings, self._source)
        state = "is running" if model.running else "is downloaded" if model.downloaded else "downloads on first use"
        return f"embedded; {model.name} {state}"

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        # The server exits when idle, so in a long chat it may be a new one each time.
        served = serve(self._settings, self._source, lambda text: show(Notice(text)), cancel)
        is_small = self.id == DEFAULT_MODEL
        endpoint = Endpoint(self.name, "llamacpp", served.model, served.url, served.api_key, SMALL if is_small else {})
        if not self._remote or (self._remote.endpoint.url, self._remote.endpoint.key) != (served.url, served.api_key):
            self.close()
            self._remote = RemoteModel(endpoint, self._settings)
        self.window = served.context_size
        return self._remote.reply(_simplified(request) if is_small else request, show, cancel)

    def close(self) -> None:
        if self._remote:
            self._remote.close()


def _simplified(request: Request) -> Request:
    """The default model fills optional parameters at random, so it sees none until a result advises to escalate."""
    if any(message["role"] == "tool" and "escalate:" in text_of(message) for message in request.messages):
        return request
    tools = []
    for tool in request.tools:
        required = {name: tool.parameters["properties"][name] for name in tool.parameters.get("required", ())}
        tools.append(tool._replace(parameters=tool.parameters | {"properties": required}) if required else tool)
    return request._replace(tools=tools)
