"""Commands that move between conversations, go back in one, or take it elsewhere."""

from itertools import islice

from infer.app.chat import Chat
from infer.app.conversation import export as exporting
from infer.app.conversation import rewind as rewinding
from infer.app.conversation import transcript
from infer.app.conversation.export_summary import summary_of
from infer.core.errors import UsageError
from infer.core.log import Log
from infer.core.messages import calls_of, text_of
from infer.core.slash import first_word
from infer.host.conversations.lookup import COLUMNS, find, row_of
from infer.host.conversations.summary import own_title, title_of
from infer.host.sandbox.search_path import safe_environment
from infer.host.settings.places import absolute
from infer.host.terminal import clipboard
from infer.host.terminal.tables import table

PAGE, WIDTH = 20, 150


def new(chat: Chat, title: str) -> str:
    chat.switch()
    if title:
        rename(chat, title)
    return f"Began a new conversation{f': {title}' if title else '.'}"


def clear(chat: Chat, text: str) -> str:
    chat.switch(keep_settings=True)
    return "Began a new conversation."


def conversations(chat: Chat, text: str) -> str:
    verb, rest = first_word(text.strip())
    if verb in ("", "list"):
        return _list(chat)
    verbs = {"new": new, "switch": _switch, "delete": _delete, "rename": _rename_named}
    return verbs[verb](chat, rest) if verb in verbs else _switch(chat, text)


def rename(chat: Chat, title: str) -> str:
    if not title:
        return title_of(_log(chat).entries)[0] or "It has no title yet. Give one with /rename TITLE."
    with chat.agent.holding_log():
        chat.ctx.log.append(own_title(title))
    return f"Renamed to: {title}"


def fork(chat: Chat, number: str) -> str:
    original = chat.agent.conversation
    if not original.saves:
        raise UsageError("A fork would be saved, and saving is off. Use /rewind instead.")
    chat.switch(rewinding.fork(original.store, original.id, _log(chat), number), keep_settings=True)
    return f"Now in the fork {chat.ctx.conversation}. The original stays as it was."


def history(chat: Chat, page: str) -> str:
    if not (messages := transcript.visible(_log(chat))):
        return "No messages yet."
    starts = {str(number): start for number, start in enumerate(range(0, len(messages), PAGE), 1)}
    if (page := page or str(len(starts))) not in starts:
        raise UsageError(f"There is no page {page}. Give a number from 1 to {len(starts)}.")
    rows = []
    for message in messages[starts[page] :][:PAGE]:
        parts = [text_of(message), *(f"{call.name} {call.raw_arguments}" for call in calls_of(message))]
        rows.append({"from": message["role"], "message": transcript.one_line(" ".join(parts), WIDTH)})
    return f"{table(rows)}\nPage {page} of {len(starts)}."


def rewind(chat: Chat, text: str) -> str:
    match text.split():
        case []:
            rows = [prompt.row for prompt in rewinding.prompts_of(_log(chat))]
            return f"{table(rows)}\n/rewind N goes back to before one." if rows else "No messages yet."
        case ["undo"]:
            with chat.agent.holding_log():
                return rewinding.take_back(chat.ctx.log)
        case [number, *rest] if rest in ([], ["files"]):
            index = rewinding.numbered(_log(chat), number).entry
            return f"{rewinding.rewind(chat.agent, index, with_files=bool(rest))[1]}\n/rewind undo takes that back."
    raise UsageError("Usage: /rewind [N [files] | undo]")


def export(chat: Chat, name: str) -> str:
    settings = chat.agent.settings
    path = absolute(name, settings.home, settings.workspace) if name else None
    form = "json" if name.endswith((".json", ".jsonl")) else "markdown"
    log = _begun_log(chat)
    summary = summary_of(chat.agent, log) if exporting.wants_summary(settings, form) else ""
    return f"Exported to {exporting.export(log, settings, form, path, summary)}"


def copy(chat: Chat, form: str) -> str:
    way = clipboard.copy(
        transcript.transcript(_begun_log(chat), form.lower() or "text"), safe_environment(chat.ctx.settings)
    )
    return f"Copied the conversation with {way}."


def _list(chat: Chat) -> str:
    recent = islice(chat.agent.conversation.store.recent(), PAGE)
    rows = [row_of(summary) | {"": "*" * (summary.id == chat.ctx.conversation)} for summary in recent]
    return f"{table(rows, ('', *COLUMNS))}\n/resume ID goes to one." if rows else "No conversations."


def _switch(chat: Chat, name: str) -> str:
    chat.switch(find(chat.agent.conversation.store, name))
    return f"Now in {chat.ctx.conversation}: {title_of(chat.ctx.log.entries)[0]}"


def _delete(chat: Chat, name: str) -> str:
    store = chat.agent.conversation.store
    conversation = find(store, name)
    if is_current := conversation == chat.ctx.conversation:
        chat.switch()
    store.delete(conversation, chat.ctx.notify)
    return f"Deleted {conversation}.{' Began a new conversation.' * is_current}"


def _rename_named(chat: Chat, text: str) -> str:
    store, (name, title) = chat.agent.conversation.store, first_word(text.strip())
    with store.editing(find(store, name), chat.ctx.notify) as log:
        log.append(own_title(title))
    return f"Renamed to: {title}"


def _log(chat: Chat) -> Log:
    """With what was added from elsewhere, such as a title."""
    if chat.agent.conversation.file.has_changed():
        with chat.agent.holding_log():
            pass
    return chat.ctx.log


def _begun_log(chat: Chat) -> Log:
    if not transcript.visible(log := _log(chat)):
        raise UsageError("There are no messages yet.")
    return log
