"""Keeps a program's conversation the same as the log's: by handing on what is new, or else by starting afresh."""

from collections.abc import Callable
from contextlib import closing, suppress
from importlib import import_module

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.events import Event
from infer.core.messages import Message, calls_of, text_of
from infer.core.model import Request
from infer.host.prompts import PromptFiles
from infer.models.catalog import NO_CHARGE, Facts, facts_of
from infer.models.cost import account
from infer.models.endpoint import Endpoint
from infer.models.history import History, restore_names
from infer.models.providers import Provider
from infer.models.subscriptions.program import OutOfStep, Session
from infer.models.subscriptions.retelling import as_prompt

PACKAGES = {
    "claude-code": "infer.models.subscriptions.claude_code",
    "github-copilot": "infer.models.subscriptions.copilot",
}
"""Each has `open_session(settings, endpoint, request)` and `check(settings, endpoint)`."""

USUAL_WINDOW = 200_000  # for names such as `sonnet`, which only the program can resolve


class SubscribedModel:
    def __init__(self, name: str, vendor: str, model: str, settings: Settings) -> None:
        entry = settings["models"].get(name, {})
        url, key = entry.get("base_url", ""), entry.get("api_key", "")
        self.name = name
        self.endpoint = Endpoint(name, vendor, model, url, key, entry, own_row=Provider())
        self.id, self.names_provider = self.endpoint.id, "/" in name
        listed = facts_of(settings, self.endpoint._replace(vendor="openai-compatible"))
        self.window = listed.window or USUAL_WINDOW
        is_covered = listed.tracked and not url
        self.facts = Facts(self.window, (NO_CHARGE,), "subscription") if is_covered else listed
        self._settings = settings
        self._package = PACKAGES[vendor]
        self._history = History(self.endpoint)
        self._waiting: tuple[Session, Request, Message] | None = None  # with what it last heard and said

    def check(self) -> str:
        """The state of the program and its sign-in. Raises InferError with what is wrong."""
        return str(import_module(self._package).check(self._settings, self.endpoint))

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        if request.aside:
            fitted = History(self.endpoint).fit(request)
            with closing(self._open(fitted)) as session:
                reply = self._ask(session, fitted.messages, show, cancel)
        else:
            try:
                reply = self._step(self._history.fit(request), show, cancel)
            except BaseException:
                self.close()
                raise
        reply.pop("replay", None)
        restore_names(reply, request)
        account(reply, request, self.facts)
        return reply | {"model": self.id}

    def close(self) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting:
            waiting[0].close()

    def _step(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        if self._waiting and (news := _news(request, *self._waiting[1:])):
            with suppress(OutOfStep):
                return self._advance(self._waiting[0], request, news, show, cancel)
        self.close()
        return self._advance(self._open(request), request, request.messages, show, cancel)

    def _advance(
        self, session: Session, request: Request, news: list[Message], show: Callable[[Event], None], cancel: Cancel
    ) -> Message:
        self._waiting = session, request, {}
        reply = self._ask(session, news, show, cancel)
        self._waiting = session, request, reply
        offered = {tool.name for tool in request.tools}
        if reply.get("cut_off") or any(call.name not in offered for call in calls_of(reply)):
            self.close()  # it would go on by itself, with requests that no rule has seen
        return reply

    def _ask(self, session: Session, news: list[Message], show: Callable[[Event], None], cancel: Cancel) -> Message:
        if news[0]["role"] == "tool":
            session.hand_on(news)
        else:
            session.say(as_prompt(news, PromptFiles(self._settings)), cancel)
        return session.read(show, cancel).message()

    def _open(self, request: Request) -> Session:
        session: Session = import_module(self._package).open_session(self._settings, self.endpoint, request)
        return session


def _news(request: Request, heard: Request, said: Message) -> list[Message]:
    """The results or the prompt that a session needs next. Empty if the request differs in any other way."""
    at = len(heard.messages)
    news = request.messages[at + 1 :]
    if not news or request._replace(messages=request.messages[:at]) != heard:
        return []
    awaited = [call.id for call in calls_of(said)]
    if awaited:
        return news if [message.get("tool_call_id") for message in news] == awaited else []
    follows = text_of(request.messages[at]) == text_of(said) and all(message["role"] == "user" for message in news)
    return news if follows else []
