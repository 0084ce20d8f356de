"""The extension that stands for every package with an `infer.kits` entry point."""

from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from infer.app.plugins.source import Source, without_clashes
from infer.core.context import Context
from infer.core.kits import Kit
from infer.core.rules import Rule
from infer.core.slash import SlashCommand
from infer.core.tools import Tool
from infer.host.plugins import entry_points
from infer.host.tools.settings import as_configured


def kits(ctx: Context) -> list[Kit]:
    found = (kit for package in ctx.use(_packages) for kit in package.kits())
    return [as_configured(ctx.settings, kit) for kit in without_clashes(ctx, found)]


def rules(ctx: Context) -> list[Rule]:
    return [rule for package in ctx.use(_packages) for rule in package.items("rules")]


def commands(ctx: Context) -> list[SlashCommand]:
    return [command for package in ctx.use(_packages) for command in package.items("commands")]


def prompt(ctx: Context) -> str:
    return "\n\n".join(str(text) for package in ctx.use(_packages) if (text := package.call("prompt")))


def prefix(ctx: Context, typed: str) -> Any:
    return next(filter(None, (package.call("prefix", typed) for package in ctx.use(_packages))), None)


def _packages(ctx: Context) -> list["Package"]:
    return [
        Package(ctx, name, module, Path(declaration))
        for name, (module, declaration) in sorted(entry_points(ctx.settings, "infer.kits").items())
        if ctx.settings[f"plugins.{name}.enabled"]
    ]


class Package(Source):
    def __init__(self, ctx: Context, name: str, module_name: str, declaration: Path) -> None:
        super().__init__(ctx, name, f"the plugin {name}")
        self.module_name, self.declaration = module_name, declaration

    def files(self) -> list[Path]:
        """Asking for the module's own spec would import the packages above it."""
        from importlib.util import find_spec

        top, *below = self.module_name.split(".")
        spec = find_spec(top)
        places = [Path(folder, *below) for folder in (spec and spec.submodule_search_locations) or ()]
        modules = [path for place in places for path in (place / "__init__.py", place.with_suffix(".py"))]
        return [self.declaration, *([Path(spec.origin)] if spec and spec.origin else []), *modules]

    def load(self) -> ModuleType:
        return import_module(self.module_name)

    def kits(self) -> list[Kit]:
        if "kits" not in self.description["parts"]:
            return [self.kit(resident=False)]
        with self.guarded():
            return [kit._replace(open=partial(self._open, kit)) for kit in self.items("kits")]
        return []

    def call(self, part: str, *arguments: Any) -> Any:
        if part in self.description["parts"] and not self.is_broken:
            with self.guarded():
                return getattr(self.module, part)(self.ctx, *arguments)
        return None

    def items(self, part: str) -> list[Any]:
        with self.guarded():
            return list(self.call(part) or ())
        return []

    def _open(self, kit: Kit) -> list[Tool]:
        with self.guarded():
            return list(kit.open())
        return []
