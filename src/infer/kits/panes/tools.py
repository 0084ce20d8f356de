"""The tools that act in the exec pane, and read any."""

import re
from collections.abc import Sequence

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.core.tools import Effect, Result, tool
from infer.host.tmux.client import Pane
from infer.host.tmux.foreground import foreground
from infer.kits.panes.shell import ExecShell
from infer.kits.panes.waiting import outcome, reaction
from infer.kits.panes.window import Window

TYPES = Effect.ACTS | Effect.SENDS | Effect.OUTSIDE
NAMED_KEYS = "Enter|Escape|Tab|BTab|Space|BSpace|Up|Down|Left|Right|Home|End|PageUp|PageDown|Insert|Delete"
KEY = re.compile(rf"(?:[CMS]-)*(?:{NAMED_KEYS}|F[1-9]|F1[0-2]|[!-~])")
KEYS_AT_A_PROMPT = {"C-c", "C-d", "C-l"}


@tool(TYPES)
def pane_run(ctx: Context, command: str, timeout: float = 60) -> Result:
    """Run a command in the user's own shell, in the exec pane. Returns its output and exit status.
    After `timeout` seconds it is left running."""
    if not (command := _plain(command).strip()):
        raise ToolError("The command is empty.")
    return outcome(ctx, ctx.use(ExecShell).start(command), timeout, turns_pages=True)


def _keys_shown(ctx: Context, arguments: Json) -> str:
    _check_keys(keys := arguments.get("keys", ()))
    parts = {"text": arguments.get("text", ""), "keys": " ".join(keys)}
    return "\n".join(f"{name}: {value}" for name, value in parts.items() if value)


@tool(TYPES, preview=_keys_shown)
def pane_keys(ctx: Context, text: str = "", keys: list[str] | None = None) -> Result:
    """Type into the program that runs in the exec pane: first `text`, letter for letter,
    then named `keys` such as Enter, Escape, Up or C-c."""
    _check_keys(keys := keys or [])
    pane = _program_pane(ctx, may_be_shell=not text and KEYS_AT_A_PROMPT.issuperset(keys))
    tmux = ctx.use(Window).tmux
    if text:
        tmux.type(pane.id, _plain(text))
    if keys:
        tmux.press(pane.id, *keys)
    return reaction(ctx, pane)


@tool(TYPES, preview=lambda ctx, arguments: arguments["text"])
def pane_paste(ctx: Context, text: str) -> Result:
    """Paste lines into the program that runs in the exec pane, such as an editor. No Enter follows."""
    if not text:
        raise ToolError("The text is empty.")
    pane = _program_pane(ctx)
    ctx.use(Window).tmux.type(pane.id, _plain(text), bracketed=True)
    return reaction(ctx, pane)


@tool(Effect.READS | Effect.OUTSIDE)
def pane_wait(ctx: Context, timeout: float = 60) -> Result:
    """Wait for what still runs in the exec pane."""
    shell = ctx.use(ExecShell)
    pane = shell.pane()
    if not shell.running and foreground(pane).is_idle_shell:
        return Result(f"{ctx.use(Window).news(pane)}\nNothing is running.")
    return outcome(ctx, pane, timeout)


@tool(Effect.READS | Effect.OUTSIDE)
def pane_read(ctx: Context, pane: str, lines: int = 0) -> str:
    """Read a pane, such as %1, in full. More `lines` reach further back."""
    window = ctx.use(Window)
    panes = {each.id: each for each in window.panes()}
    if not (found := panes.get(f"%{pane.removeprefix('%')}")):
        raise ToolError(f"Pane {pane} is closed, or not among those that you read: {', '.join(panes) or 'none'}.")
    return window.read(found, min(max(lines, 0), 2000))


def _program_pane(ctx: Context, *, may_be_shell: bool = False) -> Pane:
    """Keys at a prompt would make a command that no rule has judged."""
    shell = ctx.use(ExecShell)
    pane = shell.pane()
    if not may_be_shell and shell.is_at_prompt(pane, foreground(pane)):
        raise ToolError(f"Nothing was typed: pane {pane.id} is at a shell prompt. Use pane_run for commands.")
    return pane


def _check_keys(keys: Sequence[str]) -> None:
    if unknown := [key for key in keys if not KEY.fullmatch(key)]:
        names = NAMED_KEYS.replace("|", ", ")
        raise ToolError(f"{unknown[0]!r} is no key; words go in `text`. Keys: {names}, F1, C-x, M-x, a character.")


def _plain(text: str) -> str:
    """A control code could end a bracketed paste, or edit the line that the user approved."""
    text = text.replace("\r\n", "\n")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text):
        raise ToolError("Nothing was typed: the text holds a control code. Send keys by name, with pane_keys.")
    return text
