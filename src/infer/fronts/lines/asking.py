"""Approvals and questions on a plain terminal."""

import os
import re
import sys

from infer.core.errors import InferError
from infer.core.events import Approval, Decision, Question
from infer.fronts.describing import option_text
from infer.fronts.editing import edited_arguments, is_editable, revised, shows_diff, suffix_for
from infer.host.terminal import ask, spelled_out, tell
from infer.host.terminal.editor import edit_text

MARKS = {"safe": "[safe] ", "unknown": "[unknown risk] ", "danger": "[DANGER] "}
DIFF_COLOURS = {"+": 32, "-": 31, "@": 36}


def approve(approval: Approval, is_shown: bool = False) -> Decision | None:
    """Only y or a approves, and other words go to the model. An edited call is shown, and asked about, again."""
    shown = approval
    typed = _ask(approval._replace(preview="") if is_shown else approval)
    while is_editable(approval) and typed and typed.lower() in ("e", "edit"):
        shown = revised(approval, _edit(shown))
        typed = _ask(shown)
    if typed is None:
        return None
    answer = typed.lower()
    always = bool(shown.always) and answer in ("a", "always")
    if always or answer in ("y", "yes"):
        return Decision(True, always, edited_arguments(approval, shown))
    return Decision(False, reason="" if re.fullmatch(r"no?\W*", answer) else typed)


def answer_to(question: Question) -> str | None:
    labels = {str(number): label for number, (label, _) in enumerate(question.options, 1)}
    options = "".join(f"  {number}. {option_text(option)}\n" for number, option in enumerate(question.options, 1))
    how = "Numbers, or your own words" if question.multiple else "A number, or your own words"
    answer = ask(f"{question.text}\n{options}{how if labels else 'Answer'}: ")
    picks = (answer or "").replace(",", " ").split()
    is_choice = picks and all(pick in labels for pick in picks) and (question.multiple or len(picks) == 1)
    return ", ".join(labels[pick] for pick in picks) if is_choice else answer


def _ask(approval: Approval) -> str | None:
    may_edit = is_editable(approval)
    lines = approval.preview.split("\n") if approval.preview else []
    if shows_diff(approval) and sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        for line in lines:
            print(f"  \x1b[{DIFF_COLOURS.get(line[:1], 0)}m{spelled_out(line)}\x1b[0m", file=sys.stderr, flush=True)
        lines = []
    preview = "".join(f"  {line}\n" for line in lines)
    choices = "[y]es / [n]o" + " / [e]dit" * may_edit + f" / [a]lways ({approval.always})" * bool(approval.always)
    return ask(f"{preview}{MARKS[approval.risk] * may_edit}{approval.question} {choices}: ")


def _edit(shown: Approval) -> str:
    try:
        return edit_text(shown.preview, suffix_for(shown), os.environ, strip=False)
    except InferError as error:
        tell(f"infer: {error}")
        return shown.preview
