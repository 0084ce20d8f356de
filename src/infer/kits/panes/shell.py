"""The shell in the exec pane: typing a command at its prompt, and hooking it so that it tells when one ends."""

from infer.core.context import Context
from infer.core.errors import ToolError, UsageError
from infer.host.tmux.client import Pane
from infer.host.tmux.foreground import GATEWAYS, Foreground, foreground
from infer.host.tmux.prompt import HOOKS, has_typing, hook_line, looks_like_prompt, until
from infer.host.tmux.tap import Tap
from infer.kits.panes.window import Window

PATIENCE = 3  # seconds for a shell to start, or to draw its prompt
HOOKED = "@infer-hooked"  # a pane's option, so that later conversations need not hook the same shell


class ExecShell:
    def __init__(self, ctx: Context) -> None:
        self._cancel = ctx.cancel
        self._window = ctx.use(Window)
        self._tmux = self._window.tmux
        self._taps: dict[str, Tap] = {}
        self.running: Tap | None = None  # of the command whose end the model has not heard of

    def pane(self) -> Pane:
        """What was meant for a pane that has closed does not go to the next one."""
        last = self._window.exec_id
        if last and not self._tmux.pane(last):
            raise self.closed(last)
        return self._window.exec_pane()

    def closed(self, pane: str) -> ToolError:
        self._window.exec_id, self.running = "", None
        if tap := self._taps.pop(pane, None):
            tap.close()
        return ToolError(f"Pane {pane} was closed. The next command gets another pane.")

    def is_at_prompt(self, pane: Pane, front: Foreground) -> bool:
        tap = self._taps.get(pane.id)
        if pane.is_full_screen:
            return False
        if front.is_idle_shell:
            may_be_reading = tap and tap.is_busy and self._hooked(pane) == _identity(front)  # as `read -n 1` does
            return not may_be_reading or looks_like_prompt(self._tmux, pane)
        if tap and tap.status is not None:
            return not front.reads_lines
        return front.program in GATEWAYS and looks_like_prompt(self._tmux, pane)

    def start(self, command: str) -> Pane:
        """Afterwards `running` is None if the command's end cannot be known."""
        pane, front = self._free_prompt()
        if front.program == "fish" and "\t" in command:
            raise ToolError("Nothing was typed: fish drops tabs from its command line. Write \\t outside quotes.")
        tap = self._tap(pane) if front.program in HOOKS or pane.id in self._taps else None
        if tap and front.program in HOOKS and self._hooked(pane) != _identity(front) and tap.status is None:
            self._hook(pane, front, front.program, tap)
            pane, front = self._free_prompt()
        is_hooked = tap and (tap.status is not None or self._hooked(pane) == _identity(front))
        self.running = tap if is_hooked else None
        if tap:
            tap.rewind()
        self._tmux.type(pane.id, command, bracketed=True)
        self._tmux.type(pane.id, "\r")
        return pane

    def prepare(self, shell: str) -> str:
        """Naming the shell is the user's word that the pane is at its prompt."""
        pane, front = self._free_prompt(is_vouched_for=bool(shell))
        if (shell := shell or front.program) not in HOOKS:
            raise UsageError(f"{shell} cannot be prepared. Name the shell in pane {pane.id}: /prepare bash|zsh|fish.")
        if not (tap := self._tap(pane)):
            raise UsageError(f"Pane {pane.id} is piped elsewhere. End that with `tmux pipe-pane -t {pane.id}`.")
        self._hook(pane, front, shell, tap)
        return f"Prepared {shell} in pane {pane.id}: each command's end and exit status are now known."

    def unhook(self, pane: Pane) -> None:
        """The shell has lost its hook, as after `exec bash`."""
        self._tmux("set-option", "-pu", "-t", pane.id, HOOKED)

    def close(self) -> None:
        while self._taps:
            self._taps.popitem()[1].close()

    def _free_prompt(self, *, is_vouched_for: bool = False) -> tuple[Pane, Foreground]:
        pane = self.pane()
        front = foreground(pane)

        def is_ready() -> bool:
            nonlocal pane, front
            front, pane = foreground(pane), self.pane()
            is_shell = self.is_at_prompt(pane, front) or (is_vouched_for and not front.reads_lines)
            return pane.is_full_screen or (is_shell and pane.column > 0)

        tap = self._taps.get(pane.id)
        is_soon_free = not front.command or front.program == front.shell or (tap and tap.status is not None)
        if not until(is_ready, PATIENCE if is_soon_free else 0.2, self._cancel) or pane.is_full_screen:
            raise ToolError(
                f"Nothing was typed: pane {pane.id} runs `{front.command:.80}` and is not at a shell prompt. "
                "Wait for it, or end it with keys."
            )
        if has_typing(self._tmux, pane, self._cancel, edits_lines=not front.reads_lines):
            raise ToolError(
                f"Nothing was typed: pane {pane.id} has a half-typed command, for the user to run or clear."
            )
        return pane, front

    def _tap(self, pane: Pane) -> Tap | None:
        """A pane has one pipe, and the user's own, such as a log, is left alone."""
        if not pane.is_piped:
            if cut := self._taps.pop(pane.id, None):
                cut.close()
            self._taps[pane.id] = Tap(self._tmux, pane.id)
        return self._taps.get(pane.id)

    def _hooked(self, pane: Pane) -> str:
        return self._tmux("show-options", "-pqv", "-t", pane.id, HOOKED)

    def _hook(self, pane: Pane, front: Foreground, shell: str, tap: Tap) -> None:
        self.running = None
        tap.rewind()
        self._tmux.type(pane.id, hook_line(shell, pane), bracketed=True)
        self._tmux.type(pane.id, "\r")
        if not until(tap.ended.is_set, PATIENCE, self._cancel):
            raise ToolError(f"Pane {pane.id} did not answer as {shell} would. Name its shell: /prepare bash|zsh|fish.")
        if front.program in HOOKS:
            self._tmux("set-option", "-p", "-t", pane.id, HOOKED, _identity(front))


def _identity(front: Foreground) -> str:
    return f"{front.pid} {front.program}"
