"""Every built-in kit. A row names a module of infer.kits, whose tools are its attributes of those names."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from typing import NamedTuple

from infer.app.profiles import Profile
from infer.core.context import Context, Settings
from infer.core.kits import Kit
from infer.core.tools import Tool


class Row(NamedTuple):
    module: str
    tools: tuple[str, ...]
    summary: str = ""  # without one, the model sees the kit only where it is resident or a rule loads it
    needs_user: bool = False
    everywhere: bool = False  # in the pipe too


KITS = {
    "shell": Row("shell", ("bash",)),
    "files": Row("files", ("read", "write", "edit")),
    "delete": Row("delete", ("delete",), "delete files and folders"),
    "search": Row("search", ("grep", "glob")),
    "todo": Row("todo", ("todo",)),
    "ask": Row("ask", ("ask_user",), needs_user=True),
    "tree": Row("tree", ("tree",), "a folder's layout"),
    "jobs": Row("jobs", ("bash_output", "list_shells", "kill_shell"), "read and stop background commands"),
    "recall": Row("recall", ("recall",), everywhere=True),
}


def kits_for(ctx: Context, profile: Profile, own: Sequence[Tool]) -> Iterator[Kit]:
    """A tool that is switched off is in no kit, so it can be neither seen nor called."""
    settings = ctx.settings
    if not settings["tools.enabled"]:
        return
    switches = {name: section["enabled"] for name, section in _tool_sections(settings).items()}
    for name, row in KITS.items():
        by_default = not profile.is_bare or row.everywhere or name in profile.resident
        tools = tuple(tool for tool in row.tools if (by_default if switches.get(tool) is None else switches[tool]))
        if tools and (profile.is_interactive or not row.needs_user):
            resident = name in profile.resident or not by_default
            yield Kit(name, tools, partial(tools_of, settings, row), row.summary, resident)
    yield Kit("own", tuple(tool.name for tool in own), lambda: own, resident=True)


def _tool_sections(settings: Settings) -> dict[str, dict[str, bool | None]]:
    sections = settings["tools"] if settings.strength("tools") else {}
    return {name: section for name, section in sections.items() if isinstance(section, dict) and "enabled" in section}


def tools_of(settings: Settings, row: Row) -> Iterator[Tool]:
    module = import_module(f"infer.kits.{row.module}")
    described = settings["prompts.tools"]
    for name in row.tools:
        tool = getattr(module, name)
        yield tool._replace(description=described.get(name, {}).get("description") or tool.description)
