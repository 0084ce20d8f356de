"""The tmux window that the chat is in: its panes, and what the model has seen of them."""

import os
import threading
from contextlib import suppress
from typing import NamedTuple

from infer.core.context import Context
from infer.core.errors import InferError, UsageError
from infer.host.tmux.changes import appended, redrawn
from infer.host.tmux.client import Pane, Tmux, TmuxError
from infer.host.tmux.foreground import GATEWAYS, foreground
from infer.kits.panes.countdown import Countdown
from infer.kits.panes.masking import masked

OUTSIDE = "tmux panes"  # they have the network, and show logs and pages that anybody may have written


class View(NamedTuple):
    facts: str
    lines: list[str]
    is_full_screen: bool


class Window:
    def __init__(self, ctx: Context) -> None:
        env = ctx.settings.env
        if not env.get("TMUX"):
            raise InferError("This is not inside tmux. Start with `infer pair`.")
        self._ctx = ctx
        self.tmux = Tmux(ctx.settings)
        self.chat_pane = env.get("TMUX_PANE", "")  # a popup has none
        self.id = self.tmux("display-message", "-p", *["-t", self.chat_pane] * bool(self.chat_pane), "#{window_id}")
        self.countdown = Countdown()
        self.exec_id = ""  # empty until one is chosen
        self._seen: dict[str, View] = {}
        self._rewritten_at = ctx.log.rewritten_at
        self._lock = threading.RLock()

    def panes(self) -> list[Pane]:
        """Those that are read."""
        chosen = self._named("pair.read_panes")
        wanted = {*chosen, *self._named("pair.exec_pane"), self.exec_id}
        return [pane for pane in self._others() if not chosen or pane.id in wanted]

    def exec_pane(self) -> Pane:
        """Once chosen it stays, whatever runs in it, until it is closed."""
        with self._lock:
            others = {pane.id: pane for pane in self._others()}
            if forced := self._named("pair.exec_pane"):
                self._check(forced, others)
                self.exec_id = forced[0]
            elif self.exec_id not in others:
                free = (pane for pane in others.values() if pane.id not in self._named("pair.read_panes"))
                self.exec_id = next((pane.id for pane in free if foreground(pane).is_idle_shell), "") or self._split()
            if pane := others.get(self.exec_id) or self.tmux.pane(self.exec_id):
                return pane
            raise InferError("The new exec pane closed at once. Check tmux.exec_split_args.")

    def check(self) -> None:
        """Refuses settings that name the chat's pane, or one that is not here."""
        names = [*self._named("pair.exec_pane"), *self._named("pair.read_panes")]
        self._check(names, {pane.id: pane for pane in self._others()})

    def changes(self) -> str:
        """What the model has not seen yet. From now on it counts as seen."""
        with self._lock:
            if self.is_forgotten:
                self.forget()
            views = self._views()
            parts = [_told(name, self._seen.get(name), view) for name, view in views.items()]
            parts += [f'<pane id="{name}" closed/>' for name in self._seen if name not in views]
            self._seen = views
            return "\n".join(filter(None, parts))

    def read(self, pane: Pane, lines: int = 0) -> str:
        """The whole of one pane. From now on it counts as seen."""
        with self._lock:
            self._seen[pane.id] = view = self._view(pane)
            return _told(pane.id, None, self._view(pane, lines) if lines else view)

    def news(self, pane: Pane) -> str:
        """As `changes`, for one pane."""
        with self._lock:
            old, self._seen[pane.id] = self._seen.get(pane.id), self._view(pane)
            return _told(pane.id, old, self._seen[pane.id]) or f'<pane id="{pane.id}" unchanged/>'

    @property
    def is_forgotten(self) -> bool:
        """Whether compaction or a rewind may have taken earlier looks from the model."""
        return self._rewritten_at != self._ctx.log.rewritten_at

    def forget(self) -> None:
        """The next look is a full one."""
        self._seen, self._rewritten_at = {}, self._ctx.log.rewritten_at

    def fingerprint(self) -> int:
        """It changes when any pane that is read does."""
        screens = []
        for pane in self.panes():
            with suppress(TmuxError):
                screens.append((pane.id, pane.command, self.tmux.capture(pane.id)))
        return hash(tuple(screens))

    def pause(self) -> None:
        """Pauses the countdown, or lets it go on."""
        self.countdown.pause()

    def skip(self) -> None:
        self.countdown.skip()

    def _others(self) -> list[Pane]:
        return [pane for pane in self.tmux.panes(self.id) if pane.id != self.chat_pane]

    def _named(self, key: str) -> list[str]:
        value = self._ctx.settings[key]
        names = ",".join([value] if isinstance(value, str) else map(str, value)).replace(",", " ").split()
        return [f"%{name.removeprefix('%')}" for name in names]

    def _check(self, names: list[str], others: dict[str, Pane]) -> None:
        for name in names:
            if name not in others:
                why = "is the chat's own" if name == self.chat_pane else "is closed, or not in this window"
                raise UsageError(f"Pane {name} {why}. The other panes: {', '.join(others) or 'none'}.")

    def _split(self) -> str:
        options = self._ctx.settings["tmux.exec_split_args"]
        if reserved := {"-t", "-P", "-F"}.intersection(options):
            raise UsageError(f"infer sets {min(reserved)} itself. Take it out of tmux.exec_split_args.")
        place = ["-t", self.chat_pane or self.id, "-c", str(self._ctx.workspace).replace("#", "##")]
        return self.tmux("split-window", *place, "-P", "-F", "#{pane_id}", *options)

    def _views(self) -> dict[str, View]:
        views = {}
        for pane in self.panes():
            with suppress(TmuxError):  # it has just closed
                views[pane.id] = self._view(pane)
        return views

    def _view(self, pane: Pane, lines: int = 0) -> View:
        front = foreground(pane)
        facts = {
            "role": "exec" if pane.id == self.exec_id else "",
            "command": front.command[:300] or pane.command,
            "shell": front.shell,
            "os": "unknown" if front.program in GATEWAYS else os.uname().sysname,
            "folder": pane.path,
        }
        length = 0 if pane.is_full_screen else lines or max(self._ctx.settings["pair.max_capture_lines"], 1)
        return View(
            "".join(f' {name}="{masked(self._ctx, value)}"' for name, value in facts.items() if value),
            masked(self._ctx, self.tmux.capture(pane.id, length)).split("\n"),
            pane.is_full_screen,
        )


def _told(name: str, old: View | None, new: View) -> str:
    if old == new:
        return ""
    facts = "" if old and old.facts == new.facts else new.facts
    if old and old.lines == new.lines:
        return f'<pane id="{name}"{facts}/>'
    shows, lines = "all", new.lines
    if old and old.is_full_screen == new.is_full_screen:
        if not new.is_full_screen and (added := appended(old.lines, new.lines)):
            shows, lines = "new lines", added
        elif changed := redrawn(old.lines, new.lines):
            shows, lines = "changed lines", changed
    return "\n".join([f'<pane id="{name}"{facts} shows="{shows}">', *lines, "</pane>"])
