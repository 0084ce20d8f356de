"""The extension for Python files in `.infer/tools/`."""

import sys
from pathlib import Path
from types import ModuleType

from infer.app.plugins.source import Source, without_clashes
from infer.core.context import Context
from infer.core.kits import Kit
from infer.host.plugins import tool_folders
from infer.host.tools.settings import switched_on


def kits(ctx: Context) -> list[Kit]:
    paths = (path for folder in tool_folders(ctx.settings) for path in sorted(Path(folder).glob("[!_.]*.py")))
    found = (ToolFile(ctx, path).kit(resident=True) for path in {path.name: path for path in paths}.values())
    return [switched_on(ctx.settings, kit) for kit in without_clashes(ctx, found)]


class ToolFile(Source):
    has_plain_functions = True

    def __init__(self, ctx: Context, path: Path) -> None:
        super().__init__(ctx, path.name, str(path))
        self.path = path

    def files(self) -> list[Path]:
        return [self.path]

    def load(self) -> ModuleType:
        """An ordinary import would write __pycache__, and a project whose files have changed loses its trust."""
        module = ModuleType(f"infer_tools{self.path.with_suffix('')}".replace(".", "_"))
        module.__file__ = str(self.path)
        sys.modules[module.__name__] = module  # dataclasses and type hints look there
        exec(compile(self.path.read_bytes(), self.path, "exec"), vars(module))
        return module
