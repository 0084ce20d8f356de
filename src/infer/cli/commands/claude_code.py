"""Usage: infer claude-code setup | test

setup  Runs the sign-in of your own `claude`.
test   Checks the program and its sign-in, and asks the model for one word.

To use it, pass -m claude-code/sonnet, or run `infer config set claude_code.enabled true`.
"""

import subprocess
from contextlib import closing

from infer.app.model import CLAUDE_DEFAULT, subscribed_model, wanted_name
from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.core.messages import text_of, user
from infer.core.model import Request
from infer.host.prompts import PromptFiles
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless
from infer.models.subscriptions.claude_code.command import environment, program
from infer.models.subscriptions.model import SubscribedModel


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("claude-code", VERBS, arguments, settings)


def _setup(arguments: Arguments, settings: Settings) -> None:
    if subprocess.run([program(settings), "auth", "login"], env=environment(settings)).returncode:
        raise InferError("The sign-in did not finish. Run `infer claude-code setup` again.")
    print(f"Signed in. Use -m {CLAUDE_DEFAULT}, or run `infer config set claude_code.enabled true`.")


def _test(arguments: Arguments, settings: Settings) -> None:
    with closing(_model(settings)) as model:
        print(harmless(model.check()), flush=True)
        request = Request("", [user(PromptFiles(settings)("one-word"))], thinking="off", aside=True)
        print(f"{model.name} answers: {harmless(text_of(model.reply(request, lambda event: None, Cancel())))}")


def _model(settings: Settings) -> SubscribedModel:
    chosen = subscribed_model(settings, wanted_name(settings))
    if chosen and chosen.endpoint.vendor == "claude-code":
        return chosen
    vendor, _, model = CLAUDE_DEFAULT.partition("/")
    return SubscribedModel(CLAUDE_DEFAULT, vendor, model, settings)


VERBS: Verbs = {"setup": _setup, "test": _test}
