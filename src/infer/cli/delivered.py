"""`--telegram`: what a command would print goes to a chat instead, and so does its failure."""

from contextlib import closing, redirect_stdout, suppress
from io import StringIO

from infer.app.delivery import Delivery
from infer.cli.arguments import Arguments
from infer.cli.commands import module_of
from infer.core.errors import InferError, UsageError
from infer.fronts.lines import print_answer
from infer.fronts.pipe import REFUSED
from infer.host.settings.layers import Settings
from infer.host.settings.load import load

CATEGORIES = {"": "other", "agent": "other", "mail": "mail", "news": "news"}
REFUSAL = "_An action was refused, since nobody was there to approve it._"


def run_and_deliver(command: str, arguments: Arguments, settings: Settings) -> int:
    flags = arguments.flags
    if command not in CATEGORIES:
        raise UsageError(f"--telegram goes with a prompt, `agent`, `mail` or `news`, and not with `{command}`.")
    if "require-approval" in flags:
        raise UsageError("--require-approval needs stdout, which --telegram takes. Leave one of them out.")
    flags.pop("stream", None)
    flags["telegram"] = True
    settings = load(settings.workspace, settings.env, arguments.overrides | {"tools.ask_user.enabled": False})
    printed = StringIO()

    def send(note: str) -> None:
        result = printed.getvalue().rstrip()
        shown = f"````json\n{result}\n````" if result and "json" in flags else result
        try:
            delivery.send(f"{shown}\n\n{note}")
        except BaseException:
            print_answer(result)
            raise

    with closing(Delivery(settings, CATEGORIES[command], flags.get("telegram-chatid"))) as delivery:
        try:
            with redirect_stdout(printed):
                status: int = module_of(command).run(arguments, settings) or 0
        except Exception as error:
            with suppress(InferError):  # the first failure is the one to report
                send(_failure(command, error))
            raise
        send(REFUSAL * (status == REFUSED))
    return status


def _failure(command: str, error: Exception) -> str:
    """The text of an error that we did not foresee could hold anything, so it stays on this machine."""
    name = f"infer {command}".strip()
    return f"**{name} failed:**\n````\n{error if isinstance(error, InferError) else type(error).__name__}\n````"
