"""`infer chat --web`: what each tab runs."""

from infer.cli.arguments import Arguments
from infer.cli.flags import SHARED_FLAGS
from infer.core.errors import UsageError
from infer.host import extras
from infer.host.processes import module_command
from infer.host.settings.layers import Settings

FOR_ONE_CONVERSATION = ("continue", "session", "session-id", "file", "image")


def serve_tabs(arguments: Arguments, settings: Settings, terminal_name: str) -> int:
    given = [f"--{key}" for key in FOR_ONE_CONVERSATION if key in arguments.flags]
    if given or arguments.words:
        what = given[0] if given else "a first message"
        raise UsageError(
            f"Each browser tab is its own conversation, so {what} does not apply. Drop it, or use --no-web."
        )
    extras.require("browser", "The chat in a browser")
    from infer.fronts.web.server import serve

    env = {name: value for name, value in settings.env.items() if name not in ("COLUMNS", "LINES")}
    env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "TERM_PROGRAM": terminal_name}
    serve(settings, module_command("infer", "chat", "--no-web", *_shared_flags(arguments)), env)
    return 0


def _shared_flags(arguments: Arguments) -> list[str]:
    known = {flag.key: flag for flag in SHARED_FLAGS}
    return [
        f"--{key}={value}" if known[key].value else f"--{key}"
        for key, given in arguments.flags.items()
        if key in known
        for value in (given if known[key].repeat else [given])
    ]
