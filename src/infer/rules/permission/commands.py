"""The verdict on a command line."""

import re
import shlex

from infer.core.context import Settings
from infer.host.bash.parse import parse
from infer.host.bash.parts import Command, Unclear
from infer.host.bash.patterns import matches, may_match
from infer.host.bash.read_only import is_read_only
from infer.host.bash.wrapped import commands_run_by
from infer.host.sandbox.search_path import stand_in_for
from infer.host.secrets import looks_secret
from infer.rules.permission.coverage import parts_to_grant, prefix_of
from infer.rules.permission.policy import RUN, Always, Policy, Verdict
from infer.rules.permission.steps import network_forbidden, overruled

QUESTIONS = {
    "network": "Let this command use the network? The rest of the sandbox stays on.",
    "full": "Run this command with no sandbox at all? It could read, change and send anything that you can.",
}
NEEDS = {"network": "needs the network", "full": "needs to run with no sandbox"}
RUN_BY_OTHERS = ("bash", "git", "sh", "ssh")
NETWORK_IS_OFF = "The network is switched off: drop --no-network, or unset sandbox.network."


def judge_command(policy: Policy, line: str, step: str = "", escalates: bool = False, fault: str = "") -> Verdict:
    """`step` is how far it would leave the sandbox, `escalates` whether it asked to, and `fault` why there is none."""
    if reason := deny_reason(policy, line):
        return Verdict("denied", reason)
    if policy.mode == "plan" and (step or escalates):
        return Verdict("denied", "would leave the sandbox, which plan mode does not allow", remedy=fault)
    if policy.mode != "yolo":
        return _judge_step(policy, line, step, escalates, fault) if step else _judge_confined(policy, line)
    if step and network_forbidden(policy.settings):
        return Verdict("denied", NEEDS[step], remedy=NETWORK_IS_OFF)
    return Verdict("allowed", "needs no approval in yolo mode")


def deny_reason(policy: Policy, line: str) -> str:
    modes = ("all", "auto" if policy.mode == "yolo" else policy.mode)
    if not (patterns := [pattern for mode in modes for pattern in policy.settings[f"tools.bash.mode.{mode}.deny"]]):
        return ""
    try:
        commands = commands_run_by(line)
    except Unclear as unclear:
        return f"cannot be checked against the deny rules ({unclear}); plain commands can"
    found = (pattern for pattern in patterns for command in commands if may_match(pattern, command))
    return next((f"matches the deny rule `{pattern}`" for pattern in found), "")


def _judge_confined(policy: Policy, line: str) -> Verdict:
    patterns = _allow_list(policy)
    if ".*" in patterns:
        return Verdict("allowed", f"needs no approval in {policy.mode} mode")
    try:
        parts = [part for part in parse(line) if not is_read_only(part)]
    except Unclear:
        parts = [Command()]  # which no pattern matches
    missing = [part for part in parts if part.has_side_effects or not any(matches(each, part) for each in patterns)]
    if not missing:
        return Verdict("allowed", "is on the allow-list" if parts else "only reads")
    if policy.mode == "plan":
        return Verdict("denied", "is not known to be read-only, and plan mode changes nothing")
    prefixes = [] if any(part.has_side_effects for part in missing) else prefixes_for(missing)
    always = Always(RUN, prefixes) if prefixes else None
    return Verdict("ask", "is not on the allow-list", "Run this command?", _remedy(policy, missing), always)


def _remedy(policy: Policy, missing: list[Command]) -> str:
    patterns = dict.fromkeys(map(_pattern_for, missing))
    ways = [f"add {' and '.join(map(repr, patterns))} to tools.bash.mode.all.allow"] if all(patterns) else []
    ways += ["pass --mode auto"] if policy.mode == "standard" else []
    return f"To allow it, {', or '.join(ways) or 'run infer at a terminal and approve it'}"


def _pattern_for(part: Command) -> str:
    """Its prefix, or else its very words. Empty where no narrow pattern would match it."""
    if part.has_side_effects:
        return ""
    if prefix := prefix_of(part):
        return f"{prefix} *"
    exact = shlex.join(word.text for word in part.words)
    is_literal = all(word.known for word in part.words) and not set(exact) & set("*?[]^$()|\\+\n")
    return exact if is_literal and len(exact) <= 200 else ""


def _allow_list(policy: Policy) -> list[str]:
    settings = policy.settings
    if policy.mode == "plan":
        return list(settings["tools.bash.mode.plan.allow"])
    required = settings["tools.bash.require_approval"]
    if required is False or "bash" in settings["tools.safety.allow_tools"]:
        return [".*"]
    own = settings[f"tools.bash.mode.{'standard' if required else policy.mode}.allow"]
    remembered = (f"{prefix} *" for prefix in policy.granted(RUN, *NEEDS))
    return [*settings["tools.bash.mode.all.allow"], *own, *settings["sandbox.allow"], *remembered]


def _judge_step(policy: Policy, line: str, step: str, escalates: bool, fault: str) -> Verdict:
    settings = policy.settings
    is_offline = network_forbidden(settings)
    patterns = [] if overruled(settings, "sandbox.allow") else list(settings["sandbox.allow"])
    patterns += [] if is_offline else [f"{prefix} *" for prefix in policy.granted(step, "full")]
    # A grant never lifts a command that did not ask to leave the sandbox.
    parts = parts_to_grant(line, settings.workspace) if escalates else []
    missing = [part for part in parts if not any(matches(pattern, part) for pattern in patterns)]
    if parts and not missing:
        return _judge_granted(settings, line, step)
    prefixes = [] if is_offline else prefixes_for(missing)
    remedy = fault or (NETWORK_IS_OFF if is_offline else f"To allow it, pass {_flags(settings, line, step, prefixes)}")
    always = Always(step, prefixes) if prefixes else None
    return Verdict("ask", NEEDS[step], f"{fault}\n{QUESTIONS[step]}".lstrip(), remedy, always)


def _judge_granted(settings: Settings, line: str, step: str) -> Verdict:
    """A grant is for the program that the user knows by that name."""
    programs = [*(part.program for part in parse(line)), *RUN_BY_OTHERS]
    if step == "full" and (stand_in := stand_in_for(settings, programs)):
        doubt = f"PATH leads to {stand_in}, which commands can change."
        remedy = f"{doubt} Take its folder off PATH, or grant the program by its path."
        return Verdict("ask", NEEDS[step], f"{doubt}\n{QUESTIONS[step]}", remedy)
    return Verdict("allowed", "has a grant to leave the sandbox")


def prefixes_for(missing: list[Command]) -> list[str]:
    """Those that would cover the line from now on, if there are any."""
    prefixes = list(dict.fromkeys(map(prefix_of, missing)))
    return prefixes if all(prefixes) else []


def _flags(settings: Settings, line: str, step: str, prefixes: list[str]) -> str:
    if step == "full":
        return " ".join(f"--allow {shlex.quote(f'{prefix} *')}" for prefix in prefixes) or "--no-sandbox"
    env, passed = settings.env, settings["sandbox.pass_env"]
    names = dict.fromkeys(re.findall(r"\$\{?(\w+)", line))
    withheld = [name for name in names if name in env and name not in passed and looks_secret(name, env[name])]
    return " ".join(["--allow-network", *(f"--pass-env {name}" for name in withheld)])
