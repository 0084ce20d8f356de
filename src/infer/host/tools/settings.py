"""What settings say about one tool: `tools.NAME.*` and `prompts.tools.NAME.description`."""

from collections.abc import Iterator

from infer.core.context import Settings
from infer.core.kits import Kit
from infer.core.tools import Tool


def tool_switch(settings: Settings, name: str, switch: str) -> bool | None:
    """`enabled` or `require_approval`, under the tool's name or else where inference-gateway has it."""
    sections = [f"tools.{name}"]
    if "__" in name:
        sections.append(f"tools.MCP_{name.replace('__', '_', 1)}")
    elif name.startswith("a2a_"):
        sections.append(f"a2a.tools.{name.removeprefix('a2a_')}")
    elif name.startswith("memory_"):
        sections.append("tools.memory")
    given = (settings[f"{section}.{switch}"] for section in sections)
    return next((value for value in given if value is not None), None)


def as_configured(settings: Settings, kit: Kit) -> Kit:
    def described() -> Iterator[Tool]:
        for tool in kit.open():
            yield tool._replace(description=settings[f"prompts.tools.{tool.name}.description"] or tool.description)

    names = tuple(name for name in kit.tools if tool_switch(settings, name, "enabled") is not False)
    return kit._replace(tools=names, open=described, summary=kit.summary if names else "")


def switched_on(settings: Settings, kit: Kit) -> Kit:
    """For a kit that is there only because the user set it up, which is as good as enabling its tools by name."""
    return as_configured(settings, kit._replace(open=lambda: (tool._replace(switched_on=True) for tool in kit.open())))
