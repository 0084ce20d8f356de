"""A model behind a URL: encode, send, decode, and try again where that can help."""

import time
from collections.abc import Callable

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import ModelError, ModelUnavailable, ReplayRefused
from infer.core.events import Event, Notice, Retry
from infer.core.messages import Message
from infer.core.model import Request
from infer.core.tokens import request_tokens
from infer.host.http import Http, HttpError, HttpRequest, is_loopback
from infer.host.terminal import tell
from infer.models.catalog import facts_of
from infer.models.cost import account
from infer.models.endpoint import Endpoint
from infer.models.history import History, restore_names
from infer.models.wire.draft import Draft, StreamError

LOCAL_PATIENCE = 10  # a model on this machine may read a long prompt for minutes before its first word
UNREACHED_ATTEMPTS = 2
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # what JSON of a wrong shape raises
CUT_BY_OLLAMA = (
    "Ollama read only {read} of about {sent} tokens, so it has probably cut the prompt. "
    "Name the model without a /v1 URL, or raise OLLAMA_CONTEXT_LENGTH."
)


class RemoteModel:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self.name, self.id = endpoint.name, endpoint.id
        self.names_provider = endpoint.vendor not in ("ollama", "openai-compatible")
        self.facts = facts_of(settings, endpoint)
        self.window = self.facts.window
        limits = {"max_tokens": endpoint.options.get("max_tokens") or settings["agent.max_tokens"]}
        self.endpoint = endpoint._replace(options={**endpoint.options, **limits})
        self._settings = settings
        self._http = Http(settings.env)
        self._has_answered = False
        self._replay_from = 0.0
        self._history = History(self.endpoint)

    def check(self) -> str:
        from infer.models.discover import list_models

        endpoint, served = self.endpoint, list_models(self._settings, self.endpoint)
        if served is None:
            return f"{endpoint.address} answers, but has no list of models to check the key on"
        if endpoint.vendor == "ollama" and not {endpoint.model, f"{endpoint.model}:latest"} & {*served}:
            raise ModelError(f"Ollama answers, but lacks the model. Run `ollama pull {endpoint.model}`.")
        return f"{endpoint.address} answers"

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        try:
            reply = self._persist(request, show, cancel)
        except ReplayRefused:
            self._replay_from = time.time() - 0.001
            self._history = History(self.endpoint, self._replay_from)
            reply = self._persist(request, show, cancel)
        restore_names(reply, request)
        if self._was_cut(request, reply):
            show(Notice(CUT_BY_OLLAMA.format(read=reply["usage"]["input"], sent=request_tokens(request))))
        account(reply, request, self.facts)
        return reply | {"model": self.id}

    def close(self) -> None:
        self._http.close()

    def _persist(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        history = History(self.endpoint, self._replay_from) if request.aside else self._history
        fitted, attempt = history.fit(request), 0
        while True:
            attempt += 1
            try:
                return self._try(self._encode(fitted), show, cancel)
            except HttpError as error:
                failure = self._explain(error, attempt)
            except ModelUnavailable as error:
                failure = error
            wait = self._wait(failure, attempt)
            show(Retry(str(failure), wait))
            cancel.sleep(wait)

    def _encode(self, fitted: Request) -> HttpRequest:
        try:
            encoded: HttpRequest = self.endpoint.wire.encode(self.endpoint, fitted)
        except MISSHAPEN as error:
            if not any("replay" in message for message in fitted.messages):
                raise
            raise ReplayRefused("A `replay` in the conversation's file is damaged. Remove it there.") from error
        return encoded

    def _try(self, request: HttpRequest, show: Callable[[Event], None], cancel: Cancel) -> Message:
        if self._settings["client.request_debug"]:
            from infer.models.debug import describe_request

            tell(describe_request(self.endpoint, request), dim=True)
        draft = Draft(show)
        with self._http.open(request, cancel, self._idle_timeout()) as response:
            self._has_answered = True
            if response.status != 200:
                from infer.models.failures import refusal

                raise refusal(self.endpoint, response.status, response.headers, response.read())
            if response.headers.get("content-type", "").startswith("text/html"):
                raise ModelError(f"{self.endpoint.address} is a web page, not a model's API. Is /v1 missing from it?")
            try:
                self.endpoint.wire.decode(response.chunks, draft)
            except StreamError as error:
                from infer.models.failures import failure

                raise failure(self.endpoint, error.args[0]) from None
            except MISSHAPEN as error:
                raise ModelUnavailable(f"{self.name} sent a reply that cannot be read ({error}).") from error
            except HttpError:
                if not draft.finished:
                    raise
        if not draft.finished:
            raise ModelUnavailable(f"The reply of {self.name} was cut short.")
        return draft.message()

    def _was_cut(self, request: Request, reply: Message) -> bool:
        """Ollama's /v1 says nothing when it cuts a prompt, but it reports how much it read."""
        if "usage" not in reply or not (self.endpoint.vendor == "ollama" or ":11434" in self.endpoint.url):
            return False
        text_only = request._replace(messages=[message | {"images": ()} for message in request.messages])
        return bool(request_tokens(text_only) > max(2048, 2 * reply["usage"]["input"]))

    def _idle_timeout(self) -> float:
        patient = is_loopback(self.endpoint.url) and not self._settings.strength("client.idle_timeout")
        return float(self._settings["client.idle_timeout"]) * (LOCAL_PATIENCE if patient else 1)

    def _explain(self, error: HttpError, attempt: int) -> ModelUnavailable:
        """An address where nobody has ever answered is more likely wrong than busy, so it gets fewer tries."""
        said = f"No reply from {self.name} at {self.endpoint.address}: {error}"
        if not error.passing:
            raise ModelError(said)
        if not (error.reached or self._has_answered) and attempt >= UNREACHED_ATTEMPTS:
            raise ModelUnavailable(
                f"{said}\nStart that server, or pick another model with -m; `infer status` helps."
            ).in_general()
        return ModelUnavailable(said)

    def _wait(self, failure: ModelUnavailable, attempt: int) -> float:
        retry = self._settings["client.retry"]
        if not retry["enabled"]:
            raise failure
        if attempt >= retry["max_attempts"]:
            raise ModelUnavailable(
                f"{failure}\nGave up after {attempt} tries. Try later, or pick another model with -m."
            )
        if failure.wait is None:
            growth = max(retry["backoff_multiplier"], 1) ** min(attempt - 1, 32)
            return float(min(retry["initial_backoff_sec"] * growth, retry["max_backoff_sec"]))
        if failure.wait > retry["max_backoff_sec"]:
            raise ModelUnavailable(
                f"{failure}\nIt asks for a wait of {failure.wait:.0f} s. Try then, or use another model."
            ).in_general()
        return failure.wait
