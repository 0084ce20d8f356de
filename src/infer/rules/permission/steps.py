"""The two steps out of the sandbox: `network` opens the network, and `full` lifts everything."""

from infer.core.context import Context, Settings
from infer.core.tools import Invocation
from infer.host.sandbox.backend import NoSandbox
from infer.host.sandbox.shell import Shell


def step_needed(ctx: Context, invocation: Invocation) -> str:
    """How far the command would go beyond what the settings give every command. Empty if not at all."""
    settings = ctx.settings
    if not settings["sandbox.enabled"]:
        return "full" if overruled(settings, "sandbox.enabled") else ""
    if ctx.use(sandbox_fault):
        return "full"
    step: str = invocation.arguments.get("escalate", "")
    return "" if step == "network" and settings["sandbox.network"] else step


def sandbox_fault(ctx: Context) -> str:
    """Why no sandbox works, and the remedy. Empty where one does."""
    try:
        ctx.use(Shell).backend()
    except NoSandbox as fault:
        return str(fault).replace("\n", " ")
    return ""


def network_forbidden(settings: Settings) -> bool:
    """Whether the user has switched the network off, as opposed to leaving it off."""
    return not settings["sandbox.network"] and settings.strength("sandbox.network") > 0


def overruled(settings: Settings, grant: str) -> bool:
    """Both steps open the network, so a ban on it beats any setting that is no stronger."""
    return network_forbidden(settings) and settings.strength("sandbox.network") >= settings.strength(grant)
