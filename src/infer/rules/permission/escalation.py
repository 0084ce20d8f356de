"""A command that would leave the sandbox: granted already, approved now, or refused."""

import re
import shlex
import textwrap

from infer.core.context import Context
from infer.core.events import Approval
from infer.core.rules import RunCall
from infer.core.tools import Invocation, Result
from infer.host.bash.parts import Command
from infer.host.bash.patterns import matches
from infer.host.secrets import looks_secret
from infer.rules.permission.asking import ask
from infer.rules.permission.coverage import parts_to_grant, prefix_of
from infer.rules.permission.remembered import Remembered
from infer.rules.permission.steps import network_forbidden, overruled, sandbox_fault

QUESTIONS = {
    "network": "Let this command use the network? The rest of the sandbox stays on.",
    "full": "Run this command with no sandbox at all? It could read, change and send anything that you can.",
}
NEEDS = {"network": "needs the network", "full": "needs to run with no sandbox"}


class Escalation:
    def __init__(self, ctx: Context, invocation: Invocation, step: str) -> None:
        self.ctx, self.invocation, self.step = ctx, invocation, step
        self.settings = ctx.settings
        self.line: str = invocation.arguments["command"]
        self.fault = ctx.use(sandbox_fault) if ctx.settings["sandbox.enabled"] else ""
        self.remembered = Remembered(ctx.settings)
        # A grant never lifts a command that did not ask to leave the sandbox.
        self.parts = parts_to_grant(self.line, ctx.workspace) if "escalate" in invocation.arguments else []

    def run(self, proceed: RunCall) -> Result:
        arguments = self.invocation.arguments
        patterns = self._granted_patterns()
        missing = [part for part in self.parts if not any(matches(pattern, part) for pattern in patterns)]
        if missing or not self.parts:
            prefixes = self._prefixes(missing)
            need = f"`{textwrap.shorten(' ↵ '.join(self.line.splitlines()), 200)}` {NEEDS[self.step]}"
            answer = ask(self.ctx, self._approval(prefixes), need, self._remedy(prefixes))
            if isinstance(answer, Result):
                return answer
            if answer.arguments is not None:
                arguments = self.invocation.tool.check(answer.arguments, self.invocation.tool.parameters)
            elif answer.always and prefixes:
                self._remember(prefixes)
        return proceed(self.invocation._replace(arguments=arguments | {"escalate": self.step}))

    def _granted_patterns(self) -> list[str]:
        ahead = [] if overruled(self.settings, "sandbox.allow") else self.settings["sandbox.allow"]
        grants = [] if network_forbidden(self.settings) else self.remembered.grants()
        return [*ahead, *(f"{grant.prefix} *" for grant in grants if grant.step in (self.step, "full"))]

    def _prefixes(self, missing: list[Command]) -> list[str]:
        """Those that would cover the line from now on, if there are any."""
        prefixes = list(dict.fromkeys(map(prefix_of, missing)))
        return prefixes if all(prefixes) and not network_forbidden(self.settings) else []

    def _approval(self, prefixes: list[str]) -> Approval:
        question = f"{self.fault}\n{QUESTIONS[self.step]}".lstrip()
        always = ", ".join(f"`{prefix}`" for prefix in prefixes)
        return Approval(question, self.invocation.call, self.line, always=always and f"{always} in this project")

    def _remedy(self, prefixes: list[str]) -> str:
        if self.fault:
            return self.fault
        if network_forbidden(self.settings):
            return "The network is switched off: drop --no-network, or unset sandbox.network."
        if self.step == "network":
            flags = ["--allow-network", *(f"--pass-env {name}" for name in self._withheld())]
        else:
            flags = [f"--allow {shlex.quote(f'{prefix} *')}" for prefix in prefixes] or ["--no-sandbox"]
        return f"To allow it, pass {' '.join(flags)}"

    def _withheld(self) -> list[str]:
        """The keys that the command names and would not get."""
        env, passed = self.settings.env, self.settings["sandbox.pass_env"]
        names = dict.fromkeys(re.findall(r"\$\{?(\w+)", self.line))
        return [name for name in names if name in env and name not in passed and looks_secret(name, env[name])]

    def _remember(self, prefixes: list[str]) -> None:
        try:
            self.remembered.add(self.step, prefixes)
        except OSError as error:
            self.ctx.notify(f"Approved for this once: cannot write {self.remembered.path} ({error.strerror}).")
        else:
            self.ctx.notify(f"Remembered. To revoke it, delete its line from {self.remembered.path}.")
