"""The `infer` command."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from infer.cli.arguments import Arguments, Flag, UnknownFlag, parse
from infer.cli.commands import COMMANDS, module_of
from infer.cli.flags import SHARED_FLAGS
from infer.core.errors import Cancelled, InferError, UsageError
from infer.host.settings.load import load
from infer.host.terminal import tell

INTERRUPTED = 130


def main() -> NoReturn:
    _prepare_streams()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # under nohup it is not
            signal.signal(number, _terminate)
    status = _status_of(sys.argv[1:])
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # everything is saved and closed; taking the interpreter apart would only cost time


def _status_of(argv: Sequence[str]) -> int:
    verbose = False
    try:
        command, arguments = _find_command(argv)
        verbose = "verbose" in arguments.flags
        status = _run(command, arguments)
        sys.stdout.flush()
        return status
    except (KeyboardInterrupt, Cancelled):
        return INTERRUPTED
    except SystemExit as leaving:
        return leaving.code if isinstance(leaving.code, int) else 1
    except BrokenPipeError:
        return 0  # the reader has what it wanted
    except Exception as error:
        if verbose and (error.__cause__ or not isinstance(error, InferError)):
            import traceback

            tell(traceback.format_exc())
        tell(f"infer: {_explain(error)}")
        return error.status if isinstance(error, InferError) else 1


def _find_command(argv: Sequence[str]) -> tuple[str, Arguments]:
    """The first word decides. Which word that is depends on the flags, and a command may have flags of its own."""
    try:
        arguments = parse(argv, _flags_of(argv[0]) if argv and argv[0] in COMMANDS else SHARED_FLAGS)
    except UnknownFlag:
        if not (command := next((word for word in argv if word in COMMANDS), "")):
            raise
        arguments = parse(argv, _flags_of(command))
        if arguments.literal or arguments.words[:1] != [command]:
            raise
    match [] if arguments.literal else arguments.words:
        case ["."]:
            return "chat", arguments._replace(words=[])
        case ["help"]:
            return "", arguments._replace(flags={"help": True})
        case ["help", command, *verb] if command in COMMANDS and _is_verb(command, verb):
            return command, arguments._replace(flags={"help": True})
        case [command, *words] if command in COMMANDS:
            return command, arguments._replace(words=words)
    return "", arguments


def _is_verb(command: str, words: list[str]) -> bool:
    """Tells `help config set` from a prompt such as `help import this file`."""
    from infer.cli.dispatch import verbs_after

    return not words or bool(verbs_after(command, words))


def _flags_of(command: str) -> list[Flag]:
    """Its own replace shared ones of the same name."""
    return [*SHARED_FLAGS, *getattr(module_of(command), "FLAGS", ())]


def _run(command: str, arguments: Arguments) -> int:
    if "help" in arguments.flags:
        from infer.cli.help import help_for

        print(help_for(command))
        return 0
    workspace = Path(arguments.flags.get("workspace", ".")).resolve()
    if not workspace.is_dir():
        raise UsageError(f"There is no folder {workspace} to work in.")
    settings = load(workspace, os.environ, arguments.overrides)
    if arguments.flags.keys() & {"telegram", "telegram-chatid"} and "version" not in arguments.flags:
        from infer.cli.delivered import run_and_deliver

        return run_and_deliver(command, arguments, settings)
    return module_of("version" if "version" in arguments.flags else command).run(arguments, settings) or 0


def _terminate(number: int, frame: object) -> NoReturn:
    """Unwind as for Ctrl-C, so that commands end and protected files are put back."""
    raise SystemExit(128 + number)


def _explain(error: Exception) -> str:
    if isinstance(error, InferError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else f"{error.strerror}."
    return f"{type(error).__name__}: {error}\nThis is a fault in infer. Run it again with --verbose for the traceback."


def _prepare_streams() -> None:
    """A closed stream becomes /dev/null, and a character that a stream cannot encode becomes a question mark."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
        getattr(sys, name).reconfigure(errors="replace")
