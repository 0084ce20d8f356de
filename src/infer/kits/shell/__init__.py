"""Running shell commands. The sandbox is imported on first use, as this module loads at every start."""

from typing import Annotated, Literal

from infer.core.context import Context
from infer.core.tools import Effect, Result, tool


@tool(Effect.EXECUTES)
def bash(
    ctx: Context,
    command: str,
    timeout: Annotated[int, "seconds"] | None = None,
    background: bool = False,
    escalate: Annotated[Literal["network", "full"], "only if the sandbox blocked it"] | None = None,
) -> Result:
    """Run a shell command in the working directory, sandboxed with no network."""
    from infer.kits.shell.running import run

    return run(ctx, command, timeout, background, escalate)
