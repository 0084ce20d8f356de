"""The text of --help."""

from collections.abc import Iterable, Mapping
from inspect import getdoc

from infer.cli.arguments import Flag
from infer.cli.commands import COMMANDS, module_of
from infer.cli.flags import SHARED_FLAGS


def help_for(command: str) -> str:
    module = module_of(command)
    if not command:
        return f"{getdoc(module)}\n\nCommands:\n{_columns(COMMANDS)}\n\nFlags:\n{_flags(SHARED_FLAGS)}"
    own = f"\n\nFlags:\n{_flags(module.FLAGS)}" if hasattr(module, "FLAGS") else ""
    return f"{getdoc(module)}{own}\n\n`infer --help` lists the flags that every command takes."


def _flags(flags: Iterable[Flag]) -> str:
    return _columns({f"{', '.join(flag.names.split())} {flag.value}": flag.help for flag in flags})


def _columns(rows: Mapping[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join(f"  {name:{width}}  {text}" for name, text in rows.items())
