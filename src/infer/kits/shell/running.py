"""A command's outcome as the model gets it, with advice where the sandbox may be the cause of a failure."""

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.tools import Result
from infer.host.sandbox.shell import FULL, OFFLINE, Shell

NOT_EXECUTABLE = 126
LONGEST_TIMEOUT = 10**9
SIGNS_OF_NO_NETWORK = (
    "network is unreachable",
    "could not resolve",
    "couldn't resolve",
    "name resolution",
    "name or service not known",
    "failed to connect",
    "couldn't connect",
    "connection refused",
    "eai_again",
    "enotfound",
    "enetunreach",
    "econnrefused",
    "dns error",
    "dial tcp",
    "address family not supported",
)
SIGNS_OF_CONFINEMENT = ("read-only file system", "permission denied", "operation not permitted", "resource busy")


def run(ctx: Context, command: str, timeout: int | None, background: bool, escalate: str | None) -> Result:
    if not command.strip() or "\0" in command:
        raise ToolError("command must be a shell command, without NUL characters.")
    if background and not ctx.settings["tools.bash.background_shells.enabled"]:
        raise ToolError("Background commands are switched off. Run it in the foreground.")
    shell = ctx.use(Shell)
    limit = min(timeout, LONGEST_TIMEOUT) if timeout and timeout > 0 else None
    if background:
        name = shell.run_in_background(command, limit, escalate)
        return Result(f"Started job {name}. {_how_to_follow(ctx, name)}")
    limit = limit or ctx.settings["tools.bash.timeout"]
    job, notes, name = shell.run(command, limit, escalate, movable=True)
    output = job.output.read().rstrip()
    if name:
        notes.append(
            f"The user sent this to the background, where it goes on as job {name}. {_how_to_follow(ctx, name)}"
        )
    elif job.timed_out:
        notes.append(f"Timed out after {limit} s and was ended. Give a longer timeout, or set background.")
    elif job.status:
        notes += [f"Exit status {job.status}", *_advice(job.status, output.lower(), shell.level(escalate))]
    if not output:
        notes.insert(0, "No output." if notes else "The command succeeded and printed nothing.")
    return Result(
        "\n".join(filter(None, [output, *(f"[{note}]" for note in notes)])), error=bool(job.status) or job.timed_out
    )


def _how_to_follow(ctx: Context, name: str) -> str:
    tools = f"\nThe kit jobs has {', '.join(kit.tools)}." if (kit := ctx.tools.kits.get("jobs")) else ""
    return f"Its output goes to {ctx.use(Shell).jobs[name].output.path}{tools}"


def _advice(status: int, output: str, level: str) -> list[str]:
    if status == NOT_EXECUTABLE:
        return ["That file is not executable. Run it with its interpreter, such as bash or python3."]
    if level == OFFLINE and any(sign in output for sign in SIGNS_OF_NO_NETWORK):
        return ['The sandbox has no network. If that is the cause, run it again with escalate: "network".']
    if level != FULL and any(sign in output for sign in SIGNS_OF_CONFINEMENT):
        return ['The sandbox limits access to files. If that is the cause, run it again with escalate: "full".']
    return []
