"""The verdict on any tool but `bash`, from its effects."""

import re
from collections.abc import Iterable

from infer.core.messages import Message, calls_of, text_of
from infer.core.tools import CHANGES, Effect, Invocation, Tool
from infer.host.tools.approvals import is_granted_by_name
from infer.host.tools.settings import tool_switch
from infer.rules.permission.policy import TOOL, WRITES, Always, Policy, Verdict

LEAVES_SANDBOX = Effect.SENDS | Effect.ACTS


def judge_tool(policy: Policy, tool: Tool, *, is_own: bool, follows_link: bool, insistence: str) -> Verdict:
    name, effects, settings = tool.name, tool.effects, policy.settings
    if policy.mode == "plan" and effects & CHANGES:
        return Verdict("denied", "may change something, and plan mode changes nothing")
    if policy.mode == "yolo":
        return Verdict("allowed", "needs no approval in yolo mode")
    if insistence:
        return Verdict("ask", insistence, f"`{name}` {insistence}. Run it?", "Only --yolo runs it unasked.")
    if is_granted_by_name(settings, name):
        return Verdict("allowed", "is granted by name")
    required = tool_switch(settings, name, "require_approval")
    by_name = Always(TOOL, [name])
    if required:
        return _ask(name, "is set to require approval", None)
    if name in policy.granted(TOOL):
        return Verdict("allowed", "is granted by name")
    if policy.outside and effects & (LEAVES_SANDBOX | Effect.REMEMBERS) and not follows_link:
        return _ask(name, f"was called after outside text ({', '.join(policy.outside):.200})", by_name)
    if required is False:
        return Verdict("allowed", "is set to need no approval")
    if effects & LEAVES_SANDBOX and not (is_own or tool.switched_on or settings[f"tools.{name}.enabled"]):
        return _ask(name, "reaches beyond the sandbox", by_name)
    if policy.mode == "standard" and effects & (Effect.EXECUTES | Effect.ACTS):
        return _ask(name, "may change something", by_name)
    if policy.mode == "standard" and effects & Effect.WRITES and not policy.writes_granted:
        return _ask(name, "changes files", Always(WRITES))
    return Verdict("allowed", f"needs no approval in {policy.mode} mode")


def _ask(name: str, reason: str, always: Always | None) -> Verdict:
    return Verdict("ask", reason, f"`{name}` {reason}. Run it?", f"To allow it, pass --allow-tool {name}", always)


def follows_link(invocation: Invocation, entries: Iterable[Message]) -> bool:
    """Whether it only fetches a whole link that the model was shown before it ever wrote it."""
    given = {key for key, value in invocation.arguments.items() if value}
    if invocation.tool.name != "web_fetch" or given - {"offset"} != {"url"}:
        return False
    url = str(invocation.arguments.get("url"))
    whole = re.compile(rf"""(?<![\w/.+-]){re.escape(url)}(?=[.,;:!?*]*(?:[\s<>"'`)\]]|\Z))""")
    for entry in entries:
        by_a_model = entry.get("delegated") or "subagent" in entry.get("name", "") or entry.get("name") == "agent"
        if entry["role"] in ("user", "tool") and not by_a_model and whole.search(text_of(entry)):
            return True
        if any(url in call.raw_arguments for call in calls_of(entry)):
            break
    return False
