"""The things that stand in the transcript. Each draws itself as lines."""

from itertools import starmap

from rich.text import Text
from textual.strip import Strip

from infer.app.conversation.frames import unframed
from infer.core.context import Context
from infer.core.messages import Call, Message, images_of, text_of
from infer.core.version import VERSION
from infer.fronts.chat.canvas import GUTTER, Canvas, plain
from infer.fronts.describing import subject_of

BLANK = Strip([])
FOLDED_LINES = 4
FOLDED_PROMPT_LINES = 12
QUIET_TOOLS = ("read", "grep", "glob", "tree", "todo", "load_kit", "skill")  # the line that names the call says enough


class Block:
    kind = ""  # blocks of a kind fold together

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.flipped = False  # by a click

    def draw(self, canvas: Canvas) -> list[Strip]:
        raise NotImplementedError

    def is_unfolded(self, canvas: Canvas) -> bool:
        return (self.kind in canvas.unfolded) != self.flipped


class Remark(Block):
    """From infer itself: a notice, a command's output or an error."""

    def __init__(self, text: str, style: str = "", mark: str = "") -> None:
        super().__init__(text)
        self._style, self._mark = style, mark

    def draw(self, canvas: Canvas) -> list[Strip]:
        return canvas.draw(plain(self.text, self._style), self._mark, self._style)


class Welcome(Block):
    def __init__(self, ctx: Context) -> None:
        folder, home = ctx.workspace, ctx.settings.home
        super().__init__(str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder))

    def draw(self, canvas: Canvas) -> list[Strip]:
        title = Text.assemble(("infer", "bold"), (f" {VERSION} in ", "dim"), plain(self.text))
        hints = Text("/ commands · @ files · ! shell · Shift+Tab modes · ? keys", "dim")
        return canvas.draw(Text("\n").join([title, hints]), "◆", "accent")


class Prompt(Block):
    kind = "prompt"

    def __init__(self, message: Message) -> None:
        super().__init__("\n".join(filter(None, [text_of(message), " ".join("[image]" for _ in images_of(message))])))

    def draw(self, canvas: Canvas) -> list[Strip]:
        lines = self.text.split("\n")
        if not self.is_unfolded(canvas) and (hidden := len(lines) - FOLDED_PROMPT_LINES) > 1:
            lines = [lines[0], f"… {hidden} more lines", *lines[1 - FOLDED_PROMPT_LINES :]]  # attachments come first
            lines = [line[:2000] for line in lines]
        return canvas.draw(plain("\n".join(lines)), "›", "accent", fill="prompt")


class Reply(Block):
    kind = "raw"

    def __init__(self, text: str = "", *, is_whole: bool = True) -> None:
        super().__init__(text)
        self.is_whole = is_whole
        self._drawn: dict[object, list[Strip]] = {}

    def draw(self, canvas: Canvas) -> list[Strip]:
        from infer.fronts.chat.markdown import ChatMarkdown, Piece, pieces

        if self.kind in canvas.unfolded:
            return canvas.draw(plain(self.text), "●", "accent")
        known, self._drawn = self._drawn, {}
        lines: list[Strip] = []
        # Short replies are drawn again whole, which mends what a cut between pieces got wrong.
        for piece in [Piece(self.text, False)] if self.is_whole and len(self.text) < 4000 else pieces(self.text):
            key, mark = (canvas, piece, not lines), "" if lines else "●"
            if key not in known:
                known[key] = canvas.draw(ChatMarkdown(piece.source, canvas.code_theme), mark, "accent")
            self._drawn[key] = known[key]
            lines += [BLANK] * bool(lines and not piece.continues) + _trimmed(known[key], mark)
        return lines


class Thought(Block):
    kind = "thinking"

    def draw(self, canvas: Canvas) -> list[Strip]:
        if self.is_unfolded(canvas):
            return canvas.draw(plain(self.text.strip(), "dim italic"), "▾", "muted")
        latest = " ".join(self.text[-canvas.width :].split())[14 - canvas.width :]
        return canvas.draw(
            plain(f"Thinking: {'…' * (len(self.text) > len(latest) + 2)}{latest}", "dim italic"), "▸", "muted"
        )


class ToolCall(Block):
    kind = "call"

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call = call
        self.result: Message | None = None

    def draw(self, canvas: Canvas) -> list[Strip]:
        unfolded, result = self.is_unfolded(canvas), self.result or {}
        call = self.call._replace(raw_arguments=result.get("edited", self.call.raw_arguments))
        edited = (" (edited)" * ("edited" in result), "dim")
        title = Text.assemble((call.name, "bold"), edited, " ", plain(subject_of(call, unfolded)))
        mark, style = ("○", "warning") if not result else ("✗", "bad") if result.get("error") else ("✓", "good")
        is_brief = "refused" in result and not unfolded  # the result's words are for the model
        body = [plain("refused", "muted")] if is_brief else list(starmap(plain, self._body(result)))
        shown = len(body) if unfolded else self._folded_length(result)
        if len(body) > shown + 1 and shown:
            body[shown:] = [plain(f"… {len(body) - shown} more lines", "dim italic")]
        lines = [title, *body] if shown else [title]
        return canvas.draw(Text("\n").join(line if unfolded else _cut(line, canvas) for line in lines), mark, style)

    def _folded_length(self, result: Message) -> int:
        if result.get("error"):
            return 2 * FOLDED_LINES
        return 0 if self.call.name in QUIET_TOOLS else 3 * FOLDED_LINES if "diff" in result else FOLDED_LINES

    def _body(self, result: Message) -> list[tuple[str, str]]:
        if "diff" in result:
            lines = [line for line in str(result["diff"]).split("\n") if not line.startswith(("--- ", "+++ "))]
            return [(line, {"+": "good", "-": "bad"}.get(line[:1], "muted")) for line in lines]
        lines = unframed(text_of(result)).rstrip().split("\n") if result else []
        return [(line, "muted") for line in lines["edited" in result :]]  # the first tells the model of the edit


class LiveOutput(Block):
    """The last lines of a running command, until its result takes their place."""

    kind = "call"

    def draw(self, canvas: Canvas) -> list[Strip]:
        return canvas.draw(Text("\n").join(_cut(plain(line, "muted"), canvas) for line in self.text.split("\n")))


def _cut(line: Text, canvas: Canvas) -> Text:
    line.expand_tabs()
    line.truncate(canvas.width - GUTTER, overflow="ellipsis")
    return line


def _trimmed(lines: list[Strip], mark: str) -> list[Strip]:
    """Rich begins a list or a table with an empty line."""
    if len(lines) < 2 or lines[0].text[len(mark) :].strip() or len(lines[0]) > 1:
        return lines
    return [Strip([next(iter(lines[0])), *list(lines[1])[1:]]), *lines[2:]]
