"""Usage: infer tools list
       infer tools execute NAME [JSON]
       infer tools validate COMMAND

`execute` runs a tool as if you had approved it, and prints what the model would get. The sandbox and deny rules hold.
`validate` says what each mode would do with a shell command, and exits with 0 if standard mode would not ask.

  infer tools execute grep '{"pattern": "TODO", "glob": "*.py"}'
  infer tools validate 'git log | head'
"""

from collections.abc import Iterator

from infer.app.kits import KITS, tools_of
from infer.app.profiles import CHAT, CODING
from infer.app.typed.direct import run_tool
from infer.app.without_model import open_without_model
from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.cli.listing import print_listing
from infer.core.errors import ToolError, UsageError
from infer.core.kits import Toolbox
from infer.core.messages import Call, Json
from infer.core.tools import Tool
from infer.fronts.lines import Lines, print_answer
from infer.host.settings.layers import Settings
from infer.rules.permission.verdict import explain

MODES = ("plan", "standard", "auto", "yolo")


def run(arguments: Arguments, settings: Settings) -> int:
    return dispatch("tools", VERBS, arguments, settings, default="list")


def _list(arguments: Arguments, settings: Settings) -> None:
    with open_without_model(settings, CHAT, Lines()) as agent:
        rows = list(_rows(agent.ctx.tools, settings))
    print_listing(arguments, rows, ("name", "kit", "effects", "enabled"))


def _rows(toolbox: Toolbox, settings: Settings) -> Iterator[Json]:
    for kit in toolbox.kits.values():
        yield from (_row(tool, kit.name, enabled=True) for tool in toolbox.tools_of(kit).values())
    enabled = {name for kit in toolbox.kits.values() for name in kit.tools}
    for name, row in KITS.items():
        if not enabled.issuperset(row.tools):
            yield from (_row(tool, name, enabled=False) for tool in tools_of(settings, row) if tool.name not in enabled)


def _row(tool: Tool, kit: str, *, enabled: bool) -> Json:
    effects = [str(effect.name).lower() for effect in tool.effects]
    row = {"name": tool.name, "kit": kit, "effects": effects, "enabled": enabled}
    return row | {"description": tool.description, "parameters": tool.parameters}


def _execute(arguments: Arguments, settings: Settings, name: str, json_text: str = "{}") -> int:
    try:
        Call("", name, json_text).arguments  # noqa: B018
    except ToolError:
        raise UsageError("""The arguments must be one JSON object, such as '{"path": "README.md"}'.""") from None
    settings.override("tools.safety.read_before_write", False)
    with open_without_model(settings, CODING, Lines()) as agent:
        result = run_tool(agent.ctx, name, json_text)
    print_answer(result.text)
    return int(result.error)


def _validate(arguments: Arguments, settings: Settings, command: str) -> int:
    verdicts = {mode: explain(settings, command, mode) for mode in MODES}
    print_listing(arguments, [{"mode": mode, "verdict": verdict} for mode, verdict in verdicts.items()])
    return 0 if verdicts["standard"].startswith("allowed") else 1


VERBS: Verbs = {"list": _list, "execute NAME [JSON]": _execute, "validate COMMAND": _validate}
