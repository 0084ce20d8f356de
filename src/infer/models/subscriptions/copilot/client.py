"""A running `copilot`, for code that is not asynchronous."""

import logging
from collections.abc import Coroutine
from contextlib import closing, suppress
from typing import Any, TypeVar

from copilot import CopilotClient, RuntimeConnection

from infer.core.cancel import Cancel
from infer.core.context import Settings
from infer.core.errors import InferError, ModelError
from infer.host.background_loop import BackgroundLoop
from infer.models.endpoint import Endpoint
from infer.models.subscriptions.program import empty_folder, find_program

T = TypeVar("T")

SIGNED_OUT = "GitHub Copilot is not signed in. Run `copilot login` or `gh auth login`."
CALL_SECONDS, PARTING_SECONDS = 60, 3


class Client:
    def __init__(self, settings: Settings, endpoint: Endpoint) -> None:
        logging.getLogger("copilot").setLevel(logging.CRITICAL)  # it logs a traceback beside each exception
        self.program = find_program(settings, "copilot.cli_path", "@github/copilot")
        self.sdk = CopilotClient(
            connection=RuntimeConnection.for_stdio(path=self.program, args=["--disable-builtin-mcps"]),
            working_directory=str(empty_folder(settings)),
            env=dict(settings.env),
            github_token=None if endpoint.url else endpoint.key or None,
            log_level="error",
        )
        self._needs_account = not endpoint.url
        self._loop = BackgroundLoop()

    def start(self, cancel: Cancel) -> None:
        self.call(self.sdk.start(), cancel)
        if self._needs_account and not self.call(self.sdk.get_auth_status(), cancel).isAuthenticated:
            raise ModelError(SIGNED_OUT)

    def call(self, coroutine: Coroutine[Any, Any, T], cancel: Cancel, seconds: float = CALL_SECONDS) -> T:
        try:
            return self._loop.call(coroutine, cancel, seconds)
        except Exception as error:  # the SDK's failures have no common class
            reason = " ".join(str(error).split())[:300] or "it does not answer"
            raise ModelError(
                f"GitHub Copilot failed: {reason}\nCheck the model's name, or run `copilot update`."
            ) from error

    def close(self, *farewells: Coroutine[Any, Any, object]) -> None:
        for farewell in (*farewells, self.sdk.stop(), self.sdk.force_stop()):
            with suppress(InferError):
                self.call(farewell, Cancel(), PARTING_SECONDS)
        self._loop.close()


def check(settings: Settings, endpoint: Endpoint) -> str:
    with closing(Client(settings, endpoint)) as client:
        client.start(Cancel())
    return f"{client.program} " + (f"runs, with {endpoint.address}" if endpoint.url else "is signed in")
