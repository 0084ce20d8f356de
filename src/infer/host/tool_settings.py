"""`tools.NAME.enabled` and `prompts.tools.NAME.description`, for kits that users add."""

from collections.abc import Iterator

from infer.core.context import Settings
from infer.core.kits import Kit
from infer.core.tools import Tool


def as_configured(settings: Settings, kit: Kit) -> Kit:
    def described() -> Iterator[Tool]:
        for tool in kit.open():
            yield tool._replace(description=settings[f"prompts.tools.{tool.name}.description"] or tool.description)

    names = tuple(name for name in kit.tools if settings[f"tools.{name}.enabled"] is not False)
    return kit._replace(tools=names, open=described, summary=kit.summary if names else "")


def switched_on(settings: Settings, kit: Kit) -> Kit:
    """For a kit that is there only because the user set it up, which is as good as enabling its tools by name."""
    return as_configured(settings, kit._replace(open=lambda: (tool._replace(switched_on=True) for tool in kit.open())))
