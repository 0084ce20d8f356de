"""An approval on a plain terminal."""

import os
import re
import sys

from infer.core.errors import InferError
from infer.core.events import Approval, Decision
from infer.host.bash.risk import risk_of
from infer.host.editor import edit_text
from infer.host.terminal import ask, spelled_out, tell

MARKS = {"safe": "[safe] ", "unknown": "[unknown risk] ", "danger": "[DANGER] "}
DIFF_COLOURS = {"+": 32, "-": 31, "@": 36}


def approve(approval: Approval, is_shown: bool = False) -> Decision | None:
    """Only y or a approves, and other words go to the model. An edited command is shown, and asked about, again."""
    arguments = approval.call.arguments if approval.call and approval.call.name in ("bash", "pane_run") else None
    shown = approval
    typed = _ask(approval._replace(preview="") if is_shown else approval, is_command=arguments is not None)
    while arguments and typed and typed.lower() in ("e", "edit"):
        command = _edit(shown.preview)
        shown = shown._replace(preview=command, risk=risk_of(command), always="")
        typed = _ask(shown, is_command=True)
    if typed is None:
        return None
    answer = typed.lower()
    always = bool(shown.always) and answer in ("a", "always")
    edited = arguments | {"command": shown.preview} if arguments and shown.preview != approval.preview else None
    if always or answer in ("y", "yes"):
        return Decision(True, always, edited)
    return Decision(False, reason="" if re.fullmatch(r"no?\W*", answer) else typed)


def _ask(approval: Approval, is_command: bool) -> str | None:
    lines = approval.preview.split("\n") if approval.preview else []
    is_diff = not is_command and any(line.startswith(("@@ ", "+++ ")) for line in lines)
    if is_diff and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        for line in lines:
            print(f"  \x1b[{DIFF_COLOURS.get(line[:1], 0)}m{spelled_out(line)}\x1b[0m", file=sys.stderr, flush=True)
        lines = []
    preview = "".join(f"  {line}\n" for line in lines)
    choices = "[y]es / [n]o" + " / [e]dit" * is_command + f" / [a]lways ({approval.always})" * bool(approval.always)
    return ask(f"{preview}{MARKS[approval.risk] * is_command}{approval.question} {choices}: ")


def _edit(command: str) -> str:
    try:
        return edit_text(command, ".sh", os.environ)
    except InferError as error:
        tell(f"infer: {error}")
        return command
