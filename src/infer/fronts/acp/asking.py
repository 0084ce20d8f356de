"""Approvals and questions, with the means that the protocol has."""

from pathlib import Path

from acp import schema

from infer.core.events import Approval, Decision, Question
from infer.core.messages import Json
from infer.fronts.acp import calls
from infer.fronts.acp.editor import Editor
from infer.fronts.describing import option_text
from infer.host.conversations.store import new_id
from infer.host.terminal import spelled_out

ONCE = schema.PermissionOption(option_id="once", name="Allow", kind="allow_once")
REJECT = schema.PermissionOption(option_id="reject", name="Reject", kind="reject_once")
OWN_WORDS = schema.PermissionOption(option_id="other", name="Answer in the chat", kind="reject_once")


def approve(
    editor: Editor, approval: Approval, running: schema.ToolCallStart | None, workspace: Path
) -> Decision | None:
    """`running` is the call as the editor shows it. A plan, trust or a subagent's call has none."""
    always = schema.PermissionOption(option_id="always", name=f"Always ({approval.always})", kind="allow_always")
    options = [ONCE, *[always] * bool(approval.always), REJECT]
    question, preview = spelled_out(approval.question), spelled_out(approval.preview)
    if approval.call:
        subject = calls.started(approval.call, preview, workspace)
        heading = calls.shown("**Dangerous.** " * (approval.risk == "danger") + question)
        subject.content = [heading, *(subject.content or [calls.shown(calls.verbatim(preview))])]
    else:
        subject = _own_call(question, preview if approval.is_plan else calls.verbatim(preview))
    if running:
        subject.tool_call_id = running.tool_call_id
        if (choice := editor.choose(_pending(subject), options)) in ("once", "always"):
            editor.update(schema.ToolCallProgress(tool_call_id=running.tool_call_id, status="in_progress"))
    else:
        choice = _choose_apart(editor, subject, options)
    return None if choice is None else Decision(choice in ("once", "always"), choice == "always")


def by_buttons(editor: Editor, question: Question) -> str | None:
    labels = {str(number): label for number, (label, _) in enumerate(question.options)}
    buttons = [schema.PermissionOption(option_id=key, name=label, kind="allow_once") for key, label in labels.items()]
    subject = _own_call(question.text, "\n".join(f"- {option_text(option)}" for option in question.options))
    return labels.get(_choose_apart(editor, subject, [*buttons, OWN_WORDS]) or "")


def by_form(editor: Editor, question: Question) -> str | None:
    fields: Json = {"words": {"type": "string", "title": "Your own words" if question.options else "Answer"}}
    if choices := [{"const": option[0], "title": option_text(option)} for option in question.options]:
        one, many = {"type": "string", "oneOf": choices}, {"type": "array", "items": {"anyOf": choices}}
        fields = {"choice": many if question.multiple else one} | fields
    entered = editor.fill_in(question.text, fields)
    chosen = entered.get("choice")
    answers = [*(chosen if isinstance(chosen, list) else [chosen]), entered.get("words")]
    return ", ".join(str(answer) for answer in answers if answer) or None


def _own_call(title: str, text: str) -> schema.ToolCallStart:
    """A permission request must be about a tool call."""
    return schema.ToolCallStart(tool_call_id=new_id(), title=title, kind="other", content=[calls.shown(text)])


def _choose_apart(editor: Editor, subject: schema.ToolCallStart, options: list[schema.PermissionOption]) -> str | None:
    """No result will follow for this call, so it is begun and ended here."""
    choice = None
    editor.update(subject)
    try:
        choice = editor.choose(_pending(subject), options)
    finally:
        is_refused = choice in (None, REJECT.option_id)
        editor.update(
            schema.ToolCallProgress(tool_call_id=subject.tool_call_id, status="failed" if is_refused else "completed")
        )
    return choice


def _pending(call: schema.ToolCallStart) -> schema.ToolCallUpdate:
    fields: Json = {name: value for name, value in call if name != "session_update"}
    return schema.ToolCallUpdate.model_validate(fields | {"status": "pending"})
