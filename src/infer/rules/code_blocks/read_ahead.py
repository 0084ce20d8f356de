"""A small model guesses what a file holds rather than read it. So the files that matter are read for it."""

from collections.abc import Iterable, Iterator

from infer.core.context import Context
from infer.core.loop import run_call
from infer.core.messages import Call, nudge, text_of
from infer.host.editing.encoding import encoding_of
from infer.host.git import find_repository
from infer.rules.code_blocks.snapshot import Snapshot, Stamp

MAX_BYTES = 6000  # for one step: about what the model can write back in one reply
TINY_PROJECT = 2000  # bytes
MAX_CHANGED = 2


class ReadAhead:
    def __init__(self) -> None:
        self._shown: dict[str, Stamp] = {}
        self._basis: object = None  # the state of the context in which those were shown

    def before_step(self, ctx: Context, changed: list[str]) -> None:
        """Reads what a new task or an error names, and what the last command `changed`."""
        turn = ctx.log.turn()
        last = turn[-1]
        folder = Snapshot(ctx, about=text_of(last if "error" in last else turn[0]))
        if self._basis != (ctx.log, ctx.log.rewritten_at):
            self._basis, self._shown = (ctx.log, ctx.log.rewritten_at), {}
        if not any(entry["role"] == "assistant" for entry in turn):
            self._introduce(ctx, folder)
            is_tiny = sum(stamp.size for stamp in folder.stamps.values()) <= TINY_PROJECT
            wanted = folder.named_in(text_of(turn[0])) + folder.files * is_tiny
        else:
            wanted = changed * (len(changed) <= MAX_CHANGED) + folder.named_in(text_of(last)) * ("error" in last)
        if calls := [Call.of("read", path=path) for path in self._choose(ctx, folder, wanted)]:
            made = [call.as_json() for call in calls]
            ctx.record({"role": "assistant", "content": "", "tool_calls": made, "read_ahead": True})
            for call in calls:
                ctx.record(run_call(ctx, call).as_message(call))

    def _introduce(self, ctx: Context, folder: Snapshot) -> None:
        prompt = "blocks-repository" if find_repository(ctx.workspace) else "blocks-folder"
        text = ctx.prompts(prompt, names=folder.listing() or "none")
        if not any(text_of(message) == text for message in ctx.log.context):
            ctx.record(nudge(text))

    def _choose(self, ctx: Context, folder: Snapshot, wanted: Iterable[str]) -> Iterator[str]:
        room = MAX_BYTES if ctx.tools.may_have("read") else 0
        for path in wanted:
            stamp = folder.stamps.get(path)
            if not stamp or not 0 < stamp.size <= room or self._shown.get(path) == stamp or "/." in f"/{path}":
                continue
            if _is_text(ctx, path):
                self._shown[path], room = stamp, room - stamp.size
                yield path


def _is_text(ctx: Context, path: str) -> bool:
    try:
        return encoding_of((ctx.workspace / path).read_bytes()) is not None
    except OSError:
        return False
