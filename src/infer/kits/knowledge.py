"""Knowledge bases: text files that the user puts after the system prompt."""

from pathlib import Path

from infer.core.context import Context, Settings
from infer.core.errors import InferError, UsageError
from infer.host.files import read_text

LISTS = ("knowledge_base.auto_load", "knowledge_base.load")


def prompt(ctx: Context) -> str:
    """One that is missing stops the run if it was asked for just now, and costs a notice otherwise."""
    texts = {}
    for name in loaded(ctx.settings):
        try:
            file = find(ctx.settings, name)
            texts[file] = ctx.prompts("knowledge-base", name=name, text=read_text(file).strip())
        except InferError as error:
            if name in ctx.settings["knowledge_base.load"]:
                raise
            ctx.notify(str(error))
    return "\n\n".join(texts.values())


def loaded(settings: Settings) -> list[str]:
    return list(dict.fromkeys(name for key in LISTS for name in settings[key]))


def files(settings: Settings) -> list[Path]:
    return sorted(file for file in settings.path("knowledge_base.path").glob("[!.]*") if file.is_file())


def find(settings: Settings, name: str) -> Path:
    """The name may leave out the extension."""
    every = files(settings)
    if file := ({each.stem: each for each in every} | {each.name: each for each in every}).get(name):
        return file
    names = ", ".join(each.name for each in every) or "none"
    raise UsageError(f"There is no knowledge base {name}. {settings.path('knowledge_base.path')} has: {names}.")
