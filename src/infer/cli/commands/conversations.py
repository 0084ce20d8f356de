"""Usage: infer conversations [VERB]

  list                  The latest first; takes --limit, --offset and --here
  show ID               Its messages; with --format json, one object a line
  search WORDS          Those in which all the words were said
  rename ID TITLE
  fork ID [--at N]      Copy it: whole, or as it was before your Nth message
  rewind ID [N | undo]  Go back to before your Nth message; without N, list them
  delete ID
  copy FROM TO          Every user's, between two types of store, such as: copy jsonl postgres

ID is an id, the start of one, or an exact title.
"""

from collections.abc import Iterable
from itertools import islice

from infer.cli.arguments import Arguments, Flag
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing, wants_json
from infer.core.errors import InferError, UsageError
from infer.core.log import Log
from infer.core.messages import Json
from infer.host.conversations.lookup import COLUMNS, find, row_of
from infer.host.conversations.store import Store, open_archive
from infer.host.conversations.summary import own_title
from infer.host.settings.layers import Settings
from infer.host.terminal import harmless, tell
from infer.host.users import current_user

FLAGS = [
    Flag("-l --limit", "How many to list; 0 for all. Default: 50, or 20 in a search.", "N"),
    Flag("--offset", "How many to skip first", "N"),
    Flag("--here", "Only those of this folder"),
    Flag("--include-hidden", "Show reminders, notes and rewound messages too"),
    Flag("--at", "Fork before your message with this number", "N"),
    Flag("--with-files", "Put the files back too when rewinding"),
]


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("conversations", VERBS, arguments, settings, default="list")


def store_of(settings: Settings) -> Store:
    return Store(settings, current_user(settings).name)


def log_named(settings: Settings, name: str) -> Log:
    store = store_of(settings)
    return Log(store.open(find(store, name), tell).read())


def _list(arguments: Arguments, settings: Settings) -> None:
    workspace = settings.workspace if "here" in arguments.flags else None
    found = store_of(settings).recent(workspace, skip=_number(arguments, "offset", 0))
    _print_page(arguments, (row_of(summary, wants_json(arguments)) for summary in found), 50, COLUMNS)


def _search(arguments: Arguments, settings: Settings, *phrases: str) -> None:
    if not (words := " ".join(phrases).split()):
        raise UsageError("Usage: infer conversations search WORDS")
    rows = (
        row_of(summary, wants_json(arguments)) | {"passage": passage}
        for summary, passage in store_of(settings).search(words)
        if "here" not in arguments.flags or summary.workspace == str(settings.workspace)
    )
    rest = islice(rows, _number(arguments, "offset", 0), None)
    _print_page(arguments, rest, 20, ("id", "updated", "title", "passage"))


def _print_page(arguments: Arguments, rows: Iterable[Json], default: int, columns: tuple[str, ...]) -> None:
    limit, rest = _number(arguments, "limit", default), iter(rows)
    print_listing(arguments, list(islice(rest, limit or None)), columns, empty="No conversations.")
    if "limit" not in arguments.flags and next(rest, None):
        tell(f"There are more than these {limit}. --limit 0 lists them all.", dim=True)


def _number(arguments: Arguments, flag: str, default: int) -> int:
    text = arguments.flags.get(flag, str(default))
    if not text.isdecimal() or len(text) > 18:
        raise UsageError(f"--{flag} takes a whole number, 0 or more.")
    return int(text)


def _show(arguments: Arguments, settings: Settings, name: str) -> None:
    from infer.app.conversation.transcript import transcript

    form, include_hidden = arguments.flags.get("format", "text"), "include-hidden" in arguments.flags
    print(transcript(log_named(settings, name), form, include_hidden), end="")


def _rename(arguments: Arguments, settings: Settings, name: str, *title: str) -> str:
    store = store_of(settings)
    with store.editing(conversation := find(store, name), tell) as log:
        log.append(own_title(" ".join(title)))
    return f"Renamed {conversation}."


def _fork(arguments: Arguments, settings: Settings, name: str) -> None:
    from infer.app.conversation.rewind import fork

    store = store_of(settings)
    print(fork(store, find(store, name), log_named(settings, name), arguments.flags.get("at", "")))


def _delete(arguments: Arguments, settings: Settings, name: str) -> str:
    store = store_of(settings)
    store.delete(conversation := find(store, name), tell)
    return f"Deleted {conversation}."


def _copy(arguments: Arguments, settings: Settings, source: str, target: str) -> None:
    from infer.host.conversations.copying import COPIED, DIFFERENT, PRESENT, copy

    if source == target or "memory" in (source, target):
        raise UsageError("Name two different types of store, out of jsonl, sqlite, postgres and redis.")
    outcomes = copy(open_archive(settings, source), open_archive(settings, target), tell)
    print(f"{outcomes[COPIED]} {COPIED}, {outcomes[PRESENT]} {PRESENT}.")
    if outcomes[DIFFERENT]:
        raise InferError(f"{outcomes[DIFFERENT]} could not be copied. Fork them in {source}, and copy again.")


def _rewind(arguments: Arguments, settings: Settings, name: str, number: str = "") -> None:
    from infer.app.conversation.rewind import hide_from, numbered, prompts_of, take_back

    store = store_of(settings)
    if not number:
        print_listing(arguments, [prompt.row for prompt in prompts_of(log_named(settings, name))])
    elif "with-files" in arguments.flags and number != "undo":
        print(harmless(_rewind_with_files(settings, find(store, name), number)))
    else:
        with store.editing(find(store, name), tell) as log:
            print(take_back(log) if number == "undo" else hide_from(log, numbered(log, number)))


def _rewind_with_files(settings: Settings, conversation: str, number: str) -> str:
    from infer.app.agent import Agent
    from infer.app.conversation.rewind import numbered, rewind
    from infer.app.profiles import PIPE
    from infer.app.without_model import NoModel
    from infer.fronts.lines import Lines

    settings.override("session", "")
    with Agent(settings, PIPE, Lines(), resume=conversation, model=NoModel(), kits=()) as agent:
        log = agent.ctx.log
        index = numbered(log, number).entry
        if (folder := log.entries[index].get("workspace", str(settings.workspace))) != str(settings.workspace):
            raise UsageError(f"That message was sent in {folder}. Run this there, or add --workspace.")
        return rewind(agent, index, with_files=True)[1]


VERBS: Verbs = {
    "list": _list,
    "show ID": _show,
    "search WORDS...": _search,
    "rename ID TITLE...": _rename,
    "fork ID": _fork,
    "rewind ID [N]": _rewind,
    "delete ID": _delete,
    "copy FROM TO": _copy,
}
