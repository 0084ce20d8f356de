"""Python code that a user added. It is imported once to be described, and after that only when it is needed."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.kits import LOADER, Kit
from infer.core.messages import Json
from infer.core.tools import Effect, Tool
from infer.core.version import VERSION
from infer.host.files import cached

PARTS = ("kits", "rules", "commands", "prompt", "prefix")


class Source(ABC):
    has_plain_functions = False

    def __init__(self, ctx: Context, name: str, title: str) -> None:
        self.ctx, self.name, self.title = ctx, name, title
        self.is_broken = False

    @abstractmethod
    def files(self) -> list[Path]:
        """Those whose change makes the description stale."""

    @abstractmethod
    def load(self) -> ModuleType: ...

    @cached_property
    def module(self) -> ModuleType:
        with redirect_stdout(sys.stderr):  # stdout is for the answer
            return self.load()

    @cached_property
    def tools(self) -> dict[str, Tool]:
        from infer.app.plugins.functions import tools_in

        return {tool.name: tool for tool in tools_in(self.module, plain_too=self.has_plain_functions)}

    @cached_property
    def description(self) -> Json:
        with self.guarded():
            return cached(self.ctx.settings.home, "plugin", self.files(), self._describe, VERSION)
        return {"summary": "", "parts": [], "tools": []}

    def kit(self, *, resident: bool) -> Kit:
        stand_ins = [self._stand_in(each) for each in self.description["tools"]]
        names = tuple(tool.name for tool in stand_ins)
        summary = self.description["summary"] or ", ".join(names)
        return Kit(self.name, names, lambda: stand_ins, summary if names else "", resident)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            if not self.is_broken:
                self.ctx.notify(f"Skipped {self.title}: {_one_line(error)}")
            self.is_broken = True

    def _describe(self) -> Json:
        tools = [
            {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
            | {"effects": tool.effects.value, "has": [part for part in ("preview", "insists") if getattr(tool, part)]}
            for tool in self.tools.values()
        ]
        parts = [part for part in PARTS if callable(getattr(self.module, part, None))]
        return {"summary": (self.module.__doc__ or "").strip().partition("\n")[0], "parts": parts, "tools": tools}

    def _stand_in(self, described: Json) -> Tool:
        name = described["name"]
        deferred: Json = {part: partial(self._forward, name, part) for part in ("run", "check", *described["has"])}
        return Tool(name, described["description"], described["parameters"], Effect(described["effects"]), **deferred)

    def _forward(self, name: str, part: str, *arguments: Any) -> Any:
        try:
            return getattr(self.tools[name], part)(*arguments)
        except ToolError:
            raise
        except (Exception, SystemExit) as error:
            raise ToolError(_one_line(error)) from error


def without_clashes(ctx: Context, kits: Iterable[Kit]) -> Iterator[Kit]:
    """Permissions go by a tool's name, so the first to have a name keeps it."""
    taken = {LOADER, *(name for kit in ctx.tools.kits.values() for name in kit.tools)}
    for kit in kits:
        if clashes := taken.intersection(kit.tools):
            ctx.notify(f"Left out {', '.join(sorted(clashes))} of {kit.name}: another tool has that name. Rename it.")
        taken.update(kit.tools)
        name = f"{kit.name}-plugin" if kit.name in ctx.tools.kits else kit.name
        yield kit._replace(name=name, tools=tuple(tool for tool in kit.tools if tool not in clashes))


def _one_line(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
