"""What comes before the chat where no model is set up."""

import threading
from typing import Any

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from infer.app.model import first_run
from infer.app.model.first_run import Setup
from infer.core.errors import InferError
from infer.fronts.chat.base import FullScreen
from infer.fronts.chat.picker import Dialog, Picker, Row
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless

WELCOME = "Which model should infer use? The choice is saved, and /model changes it."
KEY, URL = "Enter a key for a provider", "Any URL"


class Abandoned(Exception):
    """Esc, on a step after the first."""


class Entry(Dialog):
    """One line to type. Dismissed with it."""

    def __init__(self, title: str, note: str, *, value: str = "", secret: bool = False, optional: bool = False) -> None:
        super().__init__()
        self._heading, self._note, self._optional = title, note, optional
        self._input = Input(value, password=secret, compact=True, select_on_focus=False, placeholder="Type or paste")
        self._input.cursor_blink = False
        self._input.styles.margin = (1, 0, 0, 0)

    def compose(self) -> ComposeResult:
        note = Static(Content(harmless(self._note)))
        yield self.box(self._heading, note, self._input, hints=["Enter go on", "Esc back"])

    def on_input_submitted(self) -> None:
        if (text := self._input.value.strip()) or self._optional:
            self.dismiss(text)


class Check(Dialog):
    """Dismissed with the server's models, or with what is wrong."""

    def __init__(self, settings: Settings, setup: Setup) -> None:
        super().__init__()
        self._settings, self._setup = settings, setup

    def compose(self) -> ComposeResult:
        yield self.box("Model", Static("Checking…"), hints=["Esc back"])

    def on_mount(self) -> None:
        threading.Thread(target=self._check, daemon=True).start()  # Textual's own would hold up an exit

    def _check(self) -> None:
        outcome: list[str] | Exception
        try:
            outcome = first_run.check(self._settings, self._setup)
        except Exception as error:
            outcome = error
        self.call_later(self._end, outcome)

    def _end(self, outcome: object) -> None:
        if self.is_active:
            self.dismiss(outcome)


class FirstRun(FullScreen[Settings]):
    """Exits with the new settings, or with None if the user leaves."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.settings = settings

    def on_mount(self) -> None:
        self.run_worker(self._set_up())

    async def _set_up(self) -> None:
        note = WELCOME
        while choice := await self.push_screen_wait(Picker("Welcome to infer", self._rows, note=note)):
            try:
                self.exit(first_run.save(self.settings, await self._follow(choice)))
                return
            except Abandoned:
                note = WELCOME
            except InferError as error:
                note = f"✗ {error}"
        self.exit()

    def _rows(self) -> list[Row]:
        typed = [(KEY, "Anthropic, OpenAI, Gemini…"), (URL, "an OpenAI-compatible server")]
        return [Row(name, (name, why)) for name, why in (*first_run.at_hand(self.settings), *typed)]

    async def _follow(self, choice: str) -> Setup:
        if choice in (KEY, URL):
            return await (self._enter_key() if choice == KEY else self._enter_url())
        await self._ask(Check(self.settings, setup := first_run.by_name(choice)))
        return setup

    async def _enter_key(self) -> Setup:
        vendor = await self._ask(_names("Provider", first_run.providers(self.settings)))
        note = "It is saved in ~/.infer, where only you can read it."
        while True:
            key = await self._ask(Entry(f"Key for {vendor}", note, secret=True))
            try:
                return await self._complete(first_run.with_key(self.settings, vendor, key))
            except InferError as error:
                note = f"✗ {error}"

    async def _enter_url(self) -> Setup:
        url, note = "", "For example, http://localhost:8000/v1"
        while True:
            url = await self._ask(Entry("URL", note, value=url))
            key = await self._ask(Entry("Key", "Leave it empty if the server needs none.", secret=True, optional=True))
            try:
                return await self._complete(first_run.at_url(url, key))
            except InferError as error:
                note = f"✗ {error}"

    async def _complete(self, setup: Setup) -> Setup:
        """Checked, and with a model that the server has."""
        served, usual = await self._ask(Check(self.settings, setup)), setup.values[setup.model_key]
        if usual and (usual in served or not served):
            return setup
        if len(served) == 1:
            return setup.with_model(served[0])
        unlisted = Entry("Model", "The server lists no models. Name one, or go back and check the URL.")
        return setup.with_model(await self._ask(_names("Model", served) if served else unlisted))

    async def _ask(self, dialog: Dialog) -> Any:
        answer = await self.push_screen_wait(dialog)
        if answer is None:
            raise Abandoned
        if isinstance(answer, Exception):
            raise answer
        return answer


def set_up_model(settings: Settings) -> Settings:
    app = FirstRun(settings)
    app.run_to_end()
    if not app.return_value:
        raise first_run.declined(settings)
    return app.return_value


def _names(title: str, names: list[str]) -> Picker:
    return Picker(title, lambda: (Row(name, (name,)) for name in names))
