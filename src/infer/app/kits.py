"""Every built-in kit. A row names a module of infer.kits, whose tools are its attributes of those names."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

from infer.app.profiles import Profile
from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.tools import Tool


class Row(NamedTuple):
    module: str
    tools: tuple[str, ...]
    summary: str = ""


KITS = {
    "shell": Row("shell", ("bash",)),
    "recall": Row("recall", ("recall",)),
}


def kits_for(ctx: Context, profile: Profile, own: Sequence[Tool]) -> Iterator[Kit]:
    if not ctx.settings["tools.enabled"]:
        return
    for name, row in KITS.items():
        if name != "shell" or ctx.settings["tools.bash.enabled"]:
            yield Kit(name, row.tools, partial(_open, row), row.summary, resident=name == "shell")
    yield Kit("own", tuple(tool.name for tool in own), lambda: own, resident=True)


def _open(row: Row) -> list[Tool]:
    module = import_module(f"infer.kits.{row.module}")
    return [getattr(module, name) for name in row.tools]
