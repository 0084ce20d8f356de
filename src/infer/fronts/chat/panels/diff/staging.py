"""The changed files beside the chosen one's diff."""

from asyncio import to_thread
from collections.abc import Callable
from itertools import accumulate

from rich.text import Text

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.fronts.chat.panels.diff.commit import Commit
from infer.fronts.chat.panels.diff.rows import draw_entry, draw_line, lines_of, under_headings
from infer.fronts.chat.panels.pager import Pager, one_line
from infer.fronts.chat.panels.two_panes import TwoPanes
from infer.host.git.changes import Change, Changes, Diff

FILE_HINTS = "↑↓ file, a/u stage/unstage, A/U all, d discard, c commit, p hunks, [/] jump, s split, v edit, esc close"
HUNK_HINTS = "↑↓ hunk, a/u stage/unstage, d discard, c commit, s split, v edit, esc files"


class Staging(TwoPanes):
    def __init__(self, settings: Settings, changes: Changes, record: Callable[[str], None]) -> None:
        """`record` leaves a line in the chat, where it outlasts this screen."""
        super().__init__(settings)
        self._changes, self._record = changes, record
        self._listed: list[Change] = []
        self._entries: list[Change | str] = []
        self._diff, self._starts = Diff(), [0]  # the row of each hunk, and of the end
        self._file = self._hunk = 0
        self._by_hunk = self._is_split = False
        self._doomed: tuple[Change, bytes | None] | None = None  # awaits a yes

    def on_mount(self) -> None:
        self.files.border_title = "Changes"
        self.in_turn(self._reload)

    def on_unmount(self) -> None:
        self._changes.stop()

    def on_pager_clicked(self, click: Pager.Clicked) -> None:
        if click.pager is self.files and isinstance(change := self._entries[click.row], Change):
            self.in_turn(lambda: self._go_to(self._listed.index(change) if change in self._listed else self._file))

    async def press(self, key: str) -> None:
        doomed, self._doomed = self._doomed, None
        self.say()
        if doomed:
            if key == "y":
                await self._change(lambda: self._discard(*doomed))
        elif key in ("escape", "q", "ctrl+c") and not self._by_hunk:
            self.dismiss()
        elif key == "r":
            await self._reload()
        elif key == "c":
            self.app.push_screen(Commit(self.settings, self._changes, self._listed), self._committed)
        elif self._listed:
            await self._look(key)
            await self._act(key, self._listed[self._file], self._diff.hunks[self._hunk] if self._by_hunk else None)

    async def _look(self, key: str) -> None:
        step = -1 if key in ("up", "k", "[", "pageup", "left") else 1
        match key:
            case "up" | "down" | "k" | "j" if not self._by_hunk:
                await self._go_to(self._file + step)
            case "up" | "down" | "k" | "j" | "[" | "]":
                self._go_to_hunk(self._hunk + step)
            case "pageup" | "pagedown" | " ":
                self.content.jump(self.content.scroll_offset.y + step * (self.content.size.height - 1))
            case "left" | "right":
                self.content.shift(step * 20)
            case "p" | "escape" | "q" | "ctrl+c":
                self._by_hunk = not self._by_hunk
                self._go_to_hunk(self._hunk)
            case "s":
                self._is_split = not self._is_split
                await self._show_diff()

    async def _act(self, key: str, change: Change, hunk: bytes | None) -> None:
        match key:
            case "a":
                await self._change(lambda: self._changes.stage(change, hunk))
            case "u":
                await self._change(lambda: self._changes.unstage(change, hunk))
            case "A":
                await self._change(self._changes.stage_all)
            case "U":
                await self._change(self._changes.unstage_all)
            case "d":
                self._changes.require_discardable(change)
                self._doomed = change, hunk
                what = "this hunk of" if hunk else "the new file" if change.area == "Untracked" else "the changes to"
                self.say(f"Discard {what} {change.path}? A copy is kept. y/N", "warning")
            case "v":
                self.edit(self._changes.root / change.path)
                await self._reload()

    async def _change(self, work: Callable[[], str | None]) -> None:
        try:
            if report := await to_thread(work):
                self._report(report)
        finally:
            await self._reload()

    def _discard(self, change: Change, hunk: bytes | None) -> str:
        if not (copy := self._changes.discard(change, hunk)):
            return f"Restored {change.path}."
        return f"Discarded. The file as it was is kept at ~/{copy.relative_to(self.settings.home)}"

    def _committed(self, summary: str | None) -> None:
        if summary:
            self._report(f"Committed {summary}")
        self.in_turn(self._reload)

    def _report(self, text: str) -> None:
        self.say(text, "good")
        self._record(one_line(text))

    async def _reload(self) -> None:
        """The cursor stays on its file, or else goes to the next one that is still in the same area."""
        was, self._listed = self._listed[self._file :], await to_thread(self._changes.listed)
        places = {change: place for place, change in enumerate(self._listed)}
        same = (places[change] for change in was if change in places and change.area == was[0].area)
        moved = (place for change, place in places.items() if was and change.path == was[0].path)
        self._entries = entries = under_headings(self._listed)
        self.files.show(len(entries), lambda row: [draw_entry(entries[row], self.canvas)])
        await self._go_to(next(same, next(moved, self._file)), is_same=bool(was) and was[0] in places)

    async def _go_to(self, place: int, is_same: bool = False) -> None:
        self._file = max(min(place, len(self._listed) - 1), 0)
        if not is_same:
            self._hunk, self._by_hunk, self._doomed = 0, False, None
        if not self._listed:
            self.content.border_title = ""
            self.content.remark("No changes.")
            self.hint("r refresh, esc close")
            return
        change = self._listed[self._file]
        row = self._entries.index(change)
        self.files.choose([row], reveal=row)
        try:
            self._diff = await to_thread(self._changes.diff, change)
        except InferError as error:
            self._diff = Diff(remark=one_line(str(error)))
        self.content.border_title = Text(one_line(" → ".join(change.paths)))
        await self._show_diff()

    async def _show_diff(self) -> None:
        hunks = await to_thread(lambda: [lines_of(hunk, self._is_split) for hunk in self._diff.hunks])
        rows = [row for hunk in hunks for row in hunk]
        self._starts = [0, *accumulate(map(len, hunks))]
        if rows:
            self.content.show(len(rows), lambda row: [draw_line(line, self.canvas) for line in rows[row]])
        else:
            self.content.remark(self._diff.remark)
        self._go_to_hunk(self._hunk)

    def _go_to_hunk(self, place: int) -> None:
        self._hunk = max(min(place, len(self._diff.hunks) - 1), 0)
        self._by_hunk &= bool(self._diff.hunks)
        self.content.choose(range(*self._starts[self._hunk : self._hunk + 2]) if self._by_hunk else ())
        self.content.jump(self._starts[self._hunk])
        self.hint(HUNK_HINTS if self._by_hunk else FILE_HINTS)
