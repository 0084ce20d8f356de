"""/kb"""

from pathlib import Path

from infer.app.chat import Chat
from infer.core.context import Context
from infer.core.errors import UsageError
from infer.core.tokens import tokens_in
from infer.host.files import read_text
from infer.host.terminal.tables import table
from infer.kits.knowledge import LISTS, files, find, loaded


def kb(chat: Chat, text: str) -> str:
    ctx = chat.ctx
    match text.replace(",", " ").split():
        case [] | ["list"]:
            return _overview(ctx)
        case ["load", *names] if names:
            tokens = sum(tokens_in(read_text(find(ctx.settings, name))) for name in names)
            _choose(ctx, [*loaded(ctx.settings), *names])
            return f"Loaded {', '.join(names)} ({tokens:,} tokens)."
        case ["unload", "--all"]:
            return _unload(ctx, loaded(ctx.settings))
        case ["unload", *names] if names:
            return _unload(ctx, [spelling for name in names for spelling in _loaded_as(ctx, name)])
    raise UsageError("Usage: /kb [list | load NAMES | unload NAMES | unload --all]")


def _overview(ctx: Context) -> str:
    if not (every := files(ctx.settings)):
        return f"There are no knowledge bases. Put text files in {ctx.settings.path('knowledge_base.path')}."
    tokens = {file: tokens_in(file.read_text("utf-8-sig", "replace")) for file in every}
    chosen = [file for file in every if _spellings(ctx, file)]
    rows = [{"name": file.name, "state": "loaded" * (file in chosen), "tokens": tokens[file]} for file in every]
    return f"{table(rows)}\nLoaded: {len(chosen)}, with {sum(tokens[file] for file in chosen):,} tokens."


def _spellings(ctx: Context, file: Path) -> list[str]:
    return [name for name in loaded(ctx.settings) if name in (file.name, file.stem)]


def _loaded_as(ctx: Context, name: str) -> list[str]:
    if names := [name] if name in loaded(ctx.settings) else _spellings(ctx, find(ctx.settings, name)):
        return names
    raise UsageError(f"The knowledge base {name} is not loaded. /kb shows which are.")


def _unload(ctx: Context, names: list[str]) -> str:
    _choose(ctx, [name for name in loaded(ctx.settings) if name not in names])
    return f"Unloaded {', '.join(names)}." if names else "No knowledge base is loaded."


def _choose(ctx: Context, names: list[str]) -> None:
    for key, value in zip(LISTS, (names, []), strict=True):
        ctx.settings.override(key, value)
    ctx.system = ""
