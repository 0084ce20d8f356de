"""The verdict on what is typed into the exec pane. No sandbox covers it, so what holds for `bash` is not enough."""

import re
import shlex

from infer.core.errors import UsageError
from infer.host.bash.parts import Command
from infer.host.bash.patterns import matches
from infer.host.tools.approvals import is_granted_by_name
from infer.rules.permission.commands import deny_reason, prefixes_for
from infer.rules.permission.coverage import parts_to_grant
from infer.rules.permission.policy import Always, Policy, Verdict

PANE = "pane"  # the step of an "always" answer
TYPING = {
    "pane_keys": ("pair.send_keys_confirm", "Send these keys to the exec pane?"),
    "pane_paste": ("pair.paste_multiline_confirm", "Paste this into the exec pane?"),
}
UNCONFINED = "would act in the exec pane, which no sandbox covers"
# Lines are parsed as bash parses a script. History expansion, fish's quotes and zsh's `${(e)x}` read these otherwise.
DEPENDS_ON_THE_SHELL = r"[\\!#]|\$[{~=^\[']|(?m:^\^)"


def judge_pane_command(policy: Policy, line: str) -> Verdict:
    if verdict := _by_mode(policy, deny_reason(policy, line)):
        return verdict
    question, settings = "Run this command in the exec pane?", policy.settings
    parts = [] if re.search(DEPENDS_ON_THE_SHELL, line) else parts_to_grant(line, settings.workspace)
    if any(_is_listed(policy, "pair.blacklist_patterns", text) for text in [line, *map(_text, parts)]):
        return Verdict("ask", "matches pair.blacklist_patterns", question, "Only --yolo runs it unasked.")
    missing = [part for part in parts if not _is_covered(policy, part)]
    if (parts and not missing) or _is_waived(policy, "pane_run", "pair.exec_confirm"):
        return Verdict("allowed", "is on the allow-list")
    always = Always(PANE, prefixes) if (prefixes := prefixes_for(missing)) else None
    return Verdict("ask", UNCONFINED, question, "To allow it, add it to pair.whitelist_patterns", always)


def judge_typing(policy: Policy, tool: str, text: str) -> Verdict:
    """Text for a program is seldom a command line, so only a plain match with a deny rule counts."""
    reasons = (deny_reason(policy, line) for line in text.splitlines())
    if verdict := _by_mode(policy, next((reason for reason in reasons if reason.startswith("matches")), "")):
        return verdict
    switch, question = TYPING[tool]
    if _is_waived(policy, tool, switch) and not _is_listed(policy, "pair.blacklist_patterns", text):
        return Verdict("allowed", "is set to need no approval")
    return Verdict("ask", UNCONFINED, question, f"To allow it, set {switch} to false")


def _by_mode(policy: Policy, denial: str) -> Verdict | None:
    if denial or policy.mode == "plan":
        return Verdict("denied", denial or "would act in the exec pane, and plan mode changes nothing")
    return Verdict("allowed", "needs no approval in yolo mode") if policy.mode == "yolo" else None


def _is_waived(policy: Policy, tool: str, switch: str) -> bool:
    return is_granted_by_name(policy.settings, tool) or not policy.settings[switch]


def _is_covered(policy: Policy, part: Command) -> bool:
    """Of the lists for `bash`, only the grants to leave the sandbox count."""
    patterns = [*policy.settings["sandbox.allow"], *(f"{prefix} *" for prefix in policy.granted(PANE, "full"))]
    is_whitelisted = bool(part.program) and _is_listed(policy, "pair.whitelist_patterns", _text(part))
    return is_whitelisted or any(matches(pattern, part) for pattern in patterns)


def _text(part: Command) -> str:
    return " ".join(shlex.quote(text) if known else text for text, known in part.words)


def _is_listed(policy: Policy, key: str, text: str) -> bool:
    """A pattern that allows must match from the program's name on, or `ls` would allow `rm -r tools`."""
    find = re.match if key == "pair.whitelist_patterns" else re.search
    try:
        return any(find(pattern, text) for pattern in policy.settings[key])
    except re.error as error:
        raise UsageError(f"{error.pattern!r} in {key} is no regular expression ({error}). Correct it.") from None
