"""Slash commands that are written in YAML: the stock ones, the user's and a trusted project's."""

from functools import partial
from typing import Any

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.slash import Outcome, SlashCommand


def commands(ctx: Context) -> list[SlashCommand]:
    from infer.kits.shortcuts.definitions import read_shortcuts

    return [
        SlashCommand((each["name"],), _usage(each), each["description"], partial(_run, each))
        for each in read_shortcuts(ctx)
    ]


def _usage(shortcut: Json) -> str:
    return "|".join(each["name"] for each in shortcut["subcommands"])


def _run(shortcut: Json, chat: Any, text: str) -> Outcome:
    from infer.kits.shortcuts.running import run_shortcut

    with chat.agent.holding_log():
        return run_shortcut(chat.ctx, shortcut, text)
