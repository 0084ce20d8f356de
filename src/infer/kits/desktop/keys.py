"""Key combinations and text, checked before any display gets them."""

import re
import unicodedata
from typing import NamedTuple

from infer.core.errors import ToolError

MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "ctrl"),
    **dict.fromkeys(("alt", "option", "opt"), "alt"),
    **dict.fromkeys(("super", "cmd", "command", "meta", "win"), "super"),
    "shift": "shift",
}
KEYSYMS = "Return Tab Escape BackSpace Delete Home End Page_Up Page_Down Left Right Up Down space"
NAMED = {name.lower().replace("_", ""): name for name in KEYSYMS.split()} | {f"f{n}": f"F{n}" for n in range(1, 13)}
NAMED |= {"enter": "Return", "esc": "Escape", "del": "Delete", "plus": "+", "minus": "-"}


class Combo(NamedTuple):
    modifiers: list[str]
    key: str  # one character, or one of X's names for keys

    @property
    def keysym(self) -> str:
        return self.key if self.key[1:] else f"U{ord(self.key):04X}"


def parse_combo(text: str) -> Combo:
    *modifiers, key = (part.strip() for part in re.sub(r"(^|\+)\+$", r"\1plus", text.strip().lower()).split("+"))
    key = key if len(key) == 1 and key.isprintable() else NAMED.get(key.replace("_", ""), "")
    if not key or not MODIFIERS.keys() >= set(modifiers):
        raise ToolError(
            f"Cannot press {text[:60]!r}. Join any of ctrl, alt, shift and super (cmd) with + to one character "
            f"or one of: {', '.join(NAMED)}."
        )
    return Combo(list(dict.fromkeys(MODIFIERS[name] for name in modifiers)), key)


def bursts_of(text: str, length: int) -> list[str]:
    """Enter and Tab stand alone, since the focus may move with them."""
    text = text.replace("\r\n", "\n")
    if odd := [each for each in text if unicodedata.category(each) in ("Cc", "Cs") and each not in "\n\t"]:
        raise ToolError(f"The text has the control character {odd[0]!r}. Press special keys with key_combo.")
    return re.findall(rf"[\n\t]|[^\n\t]{{1,{length}}}", text)
