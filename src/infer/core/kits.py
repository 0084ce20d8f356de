"""The tools of one conversation. A kit costs the model one line, and the process no import, until it is used."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, Result, Tool

LOADER = "load_kit"


class Kit(NamedTuple):
    name: str
    tools: tuple[str, ...]  # their names
    open: Callable[[], Iterable[Tool]]
    summary: str = ""  # its line in the list of kits; without one, the model is not told of it until it is loaded
    resident: bool = False  # loaded from the start
    prefix: str = ""  # what its tools' names begin with, where they are not known until it is opened

    def may_have(self, name: str) -> bool:
        return name in self.tools or bool(self.prefix and name.startswith(self.prefix))


class Toolbox:
    def __init__(self, kits: Iterable[Kit] = ()) -> None:
        self.kits = {kit.name: kit for kit in kits}
        self._opened: dict[Kit, dict[str, Tool]] = {}

    def offered(self, loaded: Iterable[str]) -> list[Tool]:
        """The tools of the resident kits, then those of the `loaded` ones."""
        names = dict.fromkeys([*(kit.name for kit in self.kits.values() if kit.resident), *loaded])
        tools = [tool for name in names if name in self.kits for tool in self.tools_of(self.kits[name]).values()]
        waiting = [kit for kit in self.kits.values() if kit.summary and kit.name not in names]
        return [*tools, self._loader(waiting)] if waiting else tools

    def may_have(self, name: str) -> bool:
        return any(kit.may_have(name) for kit in self.kits.values())

    def find(self, name: str) -> Tool:
        """Any enabled tool, whether or not its kit was loaded."""
        for kit in self.kits.values():
            if kit.may_have(name) and (tool := self._open(kit).get(name)):
                return tool
        if name == LOADER and (loadable := [kit for kit in self.kits.values() if kit.summary]):
            return self._loader(loadable)
        names = ", ".join(tool.name for tool in self.offered(()))
        raise ToolError(f"There is no tool {name!r}. Tools: {names or 'none'}.")

    def tools_of(self, kit: Kit) -> dict[str, Tool]:
        """None at all while it cannot be opened."""
        try:
            return self._open(kit)
        except ToolError:
            return {}

    def _open(self, kit: Kit) -> dict[str, Tool]:
        if kit not in self._opened:
            self._opened[kit] = {tool.name: tool for tool in kit.open() if kit.may_have(tool.name)}
        return self._opened[kit]

    def _loader(self, kits: list[Kit]) -> Tool:
        parameters = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
        listing = "".join(f"\n{kit.name}: {kit.summary}" for kit in kits)
        return Tool(LOADER, f"Get the tools of a kit. Kits:{listing}", parameters, Effect.NONE, self._load)

    def _load(self, ctx: object, arguments: Json) -> Result:
        if not (kit := self.kits.get(arguments["name"])):
            raise ToolError(
                f"There is no such kit. Kits: {', '.join(kit.name for kit in self.kits.values() if kit.summary)}."
            )
        return Result(f"You now have: {', '.join(self._open(kit))}.", extra={"loads": [kit.name]})
