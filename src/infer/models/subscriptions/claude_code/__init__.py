"""Claude through the user's own `claude`, in its print mode."""

from infer.models.subscriptions.claude_code.command import check
from infer.models.subscriptions.claude_code.session import ClaudeSession as open_session  # noqa: N813

__all__ = ["check", "open_session"]
