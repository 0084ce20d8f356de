"""Waiting until the exec pane has something to tell the model."""

import re
import time

from infer.core.context import Context
from infer.core.tools import Result
from infer.host.text.excerpts import clipped
from infer.host.tmux.client import Pane, TmuxError
from infer.host.tmux.foreground import foreground, program_of
from infer.host.tmux.prompt import looks_like_prompt, until
from infer.host.tmux.tap import Tap
from infer.kits.panes.masking import masked
from infer.kits.panes.shell import ExecShell
from infer.kits.panes.window import Window

GLANCE = 0.1  # seconds of silence before the pane is looked at
QUESTION_SILENCE = 1.0
OUTPUT_TOKENS = 6000
PAGERS = ("less", "more", "most", "pager")
PAGER_PROMPT = re.compile(r":$|.*\(END\)$|--More--")
PAGES = 20
QUESTION = re.compile(r".*[:?>\])$#]$")


def outcome(ctx: Context, pane: Pane, seconds: float, *, turns_pages: bool = False) -> Result:
    window, shell = ctx.use(Window), ctx.use(ExecShell)
    try:
        if tap := shell.running:
            return _Command(ctx, pane, tap, turns_pages).wait(seconds)
        interval = ctx.settings["pair.wait_interval"]
        ctx.notify(f"Looking at pane {pane.id} in {interval:g} s. After /prepare there is no wait.")
        window.countdown.wait(interval, ctx.cancel)
        return Result(f"{window.news(shell.pane())}\n{ctx.prompts('pane-unknown-end')}")
    except TmuxError:
        raise shell.closed(pane.id) from None


def reaction(ctx: Context, pane: Pane) -> Result:
    """The screen, once a program has stopped redrawing it in answer to keys."""
    window, shell = ctx.use(Window), ctx.use(ExecShell)
    tap, screen = shell.running, None

    def has_settled() -> bool:
        nonlocal screen
        if tap and tap.ended.is_set():
            return True
        ctx.cancel.sleep(GLANCE)
        earlier, screen = screen, window.tmux.capture(shell.pane().id)
        return earlier == screen

    until(has_settled, 2, ctx.cancel)
    news = window.news(shell.pane())
    if not tap:
        return Result(news)
    tap.take()  # the screen says it better than the codes that drew it
    return Result(f"{news}\n{outcome(ctx, pane, 0).text}" if tap.ended.is_set() else news)


class _Command:
    def __init__(self, ctx: Context, pane: Pane, tap: Tap, turns_pages: bool) -> None:
        self._ctx, self._pane, self._tap, self._turns_pages = ctx, pane, tap, turns_pages
        self._window, self._shell = ctx.use(Window), ctx.use(ExecShell)
        self._pages, self._turned_at = 0, 0.0
        self._since = time.monotonic()

    def wait(self, seconds: float) -> Result:
        while not self._tap.ended.wait(GLANCE / 2):
            self._ctx.cancel.check()
            state = self._state() or ("pane-still-running" if time.monotonic() - self._since > seconds else "")
            if state and not self._tap.ended.is_set():
                return self._report(self._ctx.prompts(state), shows_screen=self._pane.is_full_screen)
        self._shell.running = None
        return self._report(f"[exit status {self._tap.ended_with}]")._replace(error=bool(self._tap.ended_with))

    def _state(self) -> str:
        """The name of the prompt that says why waiting is of no use; empty while it is."""
        tmux, pane = self._window.tmux, self._shell.pane()
        self._pane, silence = pane, time.monotonic() - self._tap.heard_at
        if silence < GLANCE and not pane.is_full_screen:
            return ""
        front, line = foreground(pane), tmux.cursor_line(pane)
        is_pager = any(program_of(command) in PAGERS for command in front.commands)
        if self._turns_pages and (is_pager or PAGER_PROMPT.match(line)) and not front.reads_lines:
            if line and silence >= GLANCE and self._tap.heard_at > self._turned_at:
                self._turn_page(is_last="(END)" in line)
            return ""
        if pane.is_full_screen:
            return "pane-full-screen" if silence >= GLANCE or time.monotonic() - self._since > QUESTION_SILENCE else ""
        if front.wants_password and line:
            return "pane-password"
        if silence < QUESTION_SILENCE:
            return ""
        if self._shell.is_at_prompt(pane, front) or looks_like_prompt(tmux, pane):
            self._shell.unhook(pane)
            return "pane-other-prompt"
        return "pane-question" if QUESTION.match(line) else ""

    def _turn_page(self, is_last: bool) -> None:
        self._pages, self._turned_at = self._pages + 1, time.monotonic()
        self._window.tmux.type(self._pane.id, "q" if is_last or self._pages >= PAGES else " ")

    def _report(self, state: str, *, shows_screen: bool = False) -> Result:
        output = clipped(masked(self._ctx, self._tap.take()), OUTPUT_TOKENS)
        if pane := self._window.tmux.pane(self._pane.id):
            screen = self._window.read(pane)  # or the next look would tell of the output again
            output = screen if shows_screen else output
        if self._pages >= PAGES:
            output += f"\n{self._ctx.prompts('pane-paged', pages=PAGES)}"
        return Result(f"{output}\n{state}".lstrip("\n"))
