"""GitHub Copilot, through GitHub's SDK and the user's own `copilot`."""

from infer.host import extras

extras.require("copilot", "GitHub Copilot")

from infer.models.subscriptions.copilot.client import check  # noqa: E402
from infer.models.subscriptions.copilot.session import CopilotSession as open_session  # noqa: E402, N813

__all__ = ["check", "open_session"]
