"""A model behind a URL: encode, send, decode, and try again where that can help."""

from collections.abc import Callable
from importlib import import_module
from itertools import count

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ModelError, ModelUnavailable
from infer.core.events import Event, Retry
from infer.core.messages import Message
from infer.core.model import Request
from infer.host.http import Http, HttpError, HttpRequest, is_loopback
from infer.models.endpoint import Endpoint
from infer.models.history import fit_request, restore_names
from infer.models.wire.draft import Draft, StreamError

LOCAL_PATIENCE = 10  # a model on this machine may read a long prompt for minutes before its first word
UNREACHED_ATTEMPTS = 2


class RemoteModel:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self.endpoint = endpoint
        self.name = endpoint.name
        self._settings = settings
        self._wire = import_module(f"infer.models.wire.{endpoint.provider.wire}")
        self._http = Http(settings.env)
        self._has_answered = False

    @property
    def window(self) -> int | None:
        return self.endpoint.options.get("context_size")

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        for attempt in count(1):
            try:
                reply = self._try(self._wire.encode(self.endpoint, fit_request(request, self.endpoint)), show, cancel)
                restore_names(reply, request)
                return reply | {"model": self.endpoint.id}
            except HttpError as error:
                failure = self._explain(error, attempt)
            except ModelUnavailable as error:
                failure = error
            wait = self._wait(failure, attempt)
            show(Retry(str(failure), wait))
            cancel.sleep(wait)
        raise AssertionError

    def close(self) -> None:
        self._http.close()

    def _try(self, request: HttpRequest, show: Callable[[Event], None], cancel: Cancel) -> Message:
        draft = Draft(show)
        with self._http.open(request, cancel, self._idle_timeout()) as response:
            self._has_answered = True
            if response.status != 200:
                from infer.models.failures import refusal

                raise refusal(self.endpoint, response.status, response.headers, response.read())
            if response.headers.get("content-type", "").startswith("text/html"):
                raise ModelError(f"{self.endpoint.address} is a web page, not a model's API. Is /v1 missing from it?")
            try:
                self._wire.decode(response.chunks, draft)
            except StreamError as error:
                from infer.models.failures import failure

                raise failure(self.endpoint, error.args[0]) from None
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                raise ModelUnavailable(f"{self.name} sent a reply that cannot be read ({error}).") from error
            except HttpError:
                if not draft.finished:
                    raise
        if not draft.finished:
            raise ModelUnavailable(f"The reply of {self.name} was cut short.")
        return draft.message()

    def _idle_timeout(self) -> float:
        patient = is_loopback(self.endpoint.url) and not self._settings.strength("client.idle_timeout")
        return float(self._settings["client.idle_timeout"]) * (LOCAL_PATIENCE if patient else 1)

    def _explain(self, error: HttpError, attempt: int) -> ModelUnavailable:
        """An address where nobody has ever answered is more likely wrong than busy, so it gets fewer tries."""
        said = f"No reply from {self.name} at {self.endpoint.address}: {error}"
        if not error.passing:
            raise ModelError(said)
        if not (error.reached or self._has_answered) and attempt >= UNREACHED_ATTEMPTS:
            raise ModelUnavailable(f"{said}\nStart that server, or pick another model with -m; `infer status` helps.")
        return ModelUnavailable(said)

    def _wait(self, failure: ModelUnavailable, attempt: int) -> float:
        retry = self._settings["client.retry"]
        if attempt >= retry["max_attempts"]:
            raise ModelUnavailable(
                f"{failure}\nGave up after {attempt} tries. Try later, or pick another model with -m."
            )
        if failure.wait is None:
            return float(min(retry["initial_backoff_sec"] * 2 ** min(attempt - 1, 32), retry["max_backoff_sec"]))
        if failure.wait > retry["max_backoff_sec"]:
            raise ModelUnavailable(
                f"{failure}\nIt asks for a wait of {failure.wait:.0f} s. Try then, or use another model."
            )
        return failure.wait
