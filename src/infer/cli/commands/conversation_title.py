"""Usage: infer conversation-title generate [ID] | status

`generate` has the model write titles for a batch of the latest conversations that have none, or anew for one.
A title that you gave is never replaced.
"""

from collections import Counter
from itertools import islice

from infer.app.conversation.titles import write_title
from infer.cli.arguments import Arguments
from infer.cli.commands.conversations import store_of
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_either
from infer.cli.start import open_toolless
from infer.core.errors import InferError
from infer.fronts.lines import Lines
from infer.host.conversations.lookup import find
from infer.host.settings.layers import Settings
from infer.host.terminal import tell
from infer.host.terminal.tables import plain, table

SECTION = "conversation.title_generation"


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("conversation-title", VERBS, arguments, settings, default="status")


def _generate(arguments: Arguments, settings: Settings, name: str = "") -> None:
    if not settings[f"{SECTION}.enabled"]:
        raise InferError(f"Titles are switched off. Run `infer config set {SECTION}.enabled true`.")
    store = store_of(settings)
    untitled = (summary.id for summary in store.recent() if not summary.titled_by)
    batch = [find(store, name)] if name else list(islice(untitled, max(settings[f"{SECTION}.batch_size"], 1)))
    if not batch:
        print("Every conversation has a title.")
        return
    with open_toolless(settings, Lines(), settings[f"{SECTION}.model"]) as agent:
        for conversation in batch:
            print(plain(conversation), plain(write_title(agent, conversation, tell)), sep="  ", flush=True)
    if not name and (left := sum(1 for _ in untitled)):
        tell(f"{left} more to go. Run this again, or raise {SECTION}.batch_size.")


def _status(arguments: Arguments, settings: Settings) -> None:
    authors = Counter(summary.titled_by for summary in store_of(settings).recent())
    status = settings[SECTION] | {"by_user": authors["user"], "by_model": authors["model"], "pending": authors[""]}
    print_either(arguments, status, table([status]))


VERBS: Verbs = {"generate [ID]": _generate, "status": _status}
