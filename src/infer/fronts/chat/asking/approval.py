"""The panel that asks before something is done."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from rich.text import Text
from textual import events
from textual.content import Content

from infer.core.errors import InferError
from infer.core.events import Approval, Decision
from infer.fronts.chat.asking.panel import Deed, Panel
from infer.fronts.chat.canvas import GUTTER, Canvas
from infer.fronts.chat.markdown import ChatMarkdown
from infer.fronts.chat.suspending import with_terminal
from infer.fronts.editing import edited_arguments, is_editable, revised, shows_diff, suffix_for
from infer.host.terminal import spelled_out
from infer.host.terminal.editor import edit_text

RISKS = {"safe": "✓ safe", "unknown": "? unknown risk", "danger": "! dangerous"}
FRAME_CELLS = 5  # the border, the padding and a scrollbar


class ApprovalPanel(Panel):
    def __init__(self, approval: Approval, env: Mapping[str, str], answer: Callable[[Any], None]) -> None:
        super().__init__(answer)
        self._asked = self._shown = approval  # they differ after an edit
        self._env = env
        self._may_edit = is_editable(approval)

    def draw(self) -> None:
        shown = self._shown
        self.remove_class(*RISKS).add_class(shown.risk)
        self.border_title = RISKS[shown.risk] if self._may_edit or shown.risk != "unknown" else "approval"
        self.heading.update(Content.styled(spelled_out(shown.question), "bold"))
        self.body.update(self._preview())
        self.body.display = bool(shown.preview)
        hints = {"y/enter" if shown.risk == "safe" else "y": "yes", "n": "no"}
        hints |= {"tab": "no, and say why"} if self._asked.call or self._asked.always else {}
        hints |= {"e": "edit"} if self._may_edit else {}
        hints |= {"esc": "stop"}
        self.hint(hints | ({"\na": f"always: {spelled_out(shown.always)}"} if shown.always else {}))

    def deed_for(self, key: events.Key, has_draft: bool) -> Deed | None:
        match key.key.lower():
            case "y":
                return self._approve
            case "enter" if self._shown.risk == "safe" and not has_draft:
                return self._approve
            case "a" if self._shown.always:
                return lambda: self.answer(Decision(True, always=True))
            case "n":
                return lambda: self.answer(Decision(False))
            case "tab" if self._asked.call or self._asked.always:
                return lambda: self.open_field("", self._refuse, {"enter": "refuse, and tell the model this"})
            case "e" if self._may_edit:
                return self._edit
            case "up" | "down" if self.preview.max_scroll_y:
                return lambda: self.preview.scroll_relative(y=1 if key.key == "down" else -1, animate=False)
        return None

    def _preview(self) -> Text:
        shown, canvas = self._shown, Canvas(self.app.size.width - FRAME_CELLS + GUTTER, self.app.current_theme)
        if shown.is_plan:
            lines = canvas.draw(ChatMarkdown(spelled_out(shown.preview), canvas.code_theme))
            return Text("\n").join(Text.assemble(*((s.text, s.style or "") for s in list(line)[1:])) for line in lines)
        if shows_diff(shown):
            return canvas.diff(shown.preview.rstrip("\n"))
        return Text(spelled_out(shown.preview))

    def _approve(self) -> None:
        self.answer(Decision(True, arguments=edited_arguments(self._asked, self._shown)))

    def _refuse(self, reason: str) -> None:
        self.answer(Decision(False, reason=reason))

    def _edit(self) -> None:
        hints = {"enter": "review it", "ctrl+g": "$EDITOR"}
        self.open_field(self._shown.preview, self._review, hints, **{"ctrl+g": self._edit_outside})
        self.body.display = False

    def _edit_outside(self) -> None:
        edit = partial(edit_text, self.field.text, suffix_for(self._asked), self._env, strip=False)
        try:
            self.field.text = with_terminal(self.app, edit)
        except InferError as error:
            self.notify(str(error), severity="error", markup=False)
        self.field.deeds["enter"]()

    def _review(self, _stripped: str) -> None:
        self._shown = revised(self._asked, self.field.text)
