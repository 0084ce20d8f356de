"""Calls that the user may change before approving them. What is edited is the approval's preview."""

import re

from infer.core.events import Approval
from infer.core.messages import Json
from infer.host.bash.risk import risk_of, risk_of_typing

COMMANDS = ("bash", "pane_run")
EDITABLE = (*COMMANDS, "pane_keys", "pane_paste")
TEXT_AND_KEYS = r"(?s)(?:text: ?)?(.*?)(?:(?:\A|\n)keys:([^\n]*)\n*)?"


def is_editable(approval: Approval) -> bool:
    return bool(approval.call and approval.call.name in EDITABLE)


def shows_diff(approval: Approval) -> bool:
    """A command that holds a diff is still a command."""
    lines = approval.preview.split("\n")
    return not is_editable(approval) and any(line.startswith(("@@ ", "+++ ")) for line in lines)


def suffix_for(approval: Approval) -> str:
    return ".sh" if _is_command(approval) else ".txt"


def revised(asked: Approval, text: str) -> Approval:
    """The question about the edited call. Only a command is stripped: in typed text, every blank counts."""
    if _is_command(asked):
        shown = asked._replace(preview=text.strip(), risk=risk_of(text), always="")
        return asked if shown.preview == asked.preview.strip() else shown
    shown = asked._replace(preview=text)
    return asked if shown == asked else shown._replace(risk=risk_of_typing(_fields(shown)["text"]))


def edited_arguments(asked: Approval, shown: Approval) -> Json | None:
    return asked.call.arguments | _fields(shown) if asked.call and shown != asked else None


def _is_command(approval: Approval) -> bool:
    return bool(approval.call and approval.call.name in COMMANDS)


def _fields(shown: Approval) -> Json:
    if shown.call and shown.call.name == "pane_keys" and (parts := re.fullmatch(TEXT_AND_KEYS, shown.preview)):
        return {"text": parts[1], "keys": (parts[2] or "").split()}
    return {"command" if _is_command(shown) else "text": shown.preview}
