"""The tools of one conversation."""

from collections.abc import Iterable

from infer.core.errors import ToolError
from infer.core.tools import Tool


class Toolbox:
    def __init__(self, tools: Iterable[Tool] = ()) -> None:
        self._tools = {tool.name: tool for tool in tools}

    def offered(self) -> list[Tool]:
        return list(self._tools.values())

    def find(self, name: str) -> Tool:
        if tool := self._tools.get(name):
            return tool
        raise ToolError(f"There is no tool {name!r}. Tools: {', '.join(self._tools) or 'none'}.")
