"""From the ways in which people spell a key to Textual's name for it, and back."""

MODIFIERS = {"alt", "ctrl", "shift", "super"}
SIGNS = {
    " ": "space",
    "?": "question_mark",
    "/": "slash",
    "\\": "backslash",
    "@": "at",
    "-": "minus",
    "_": "underscore",
    ".": "full_stop",
    "[": "left_square_bracket",
    "]": "right_square_bracket",
}
SYNONYMS = SIGNS | {
    "esc": "escape",
    "return": "enter",
    "del": "delete",
    "pgup": "pageup",
    "page_up": "pageup",
    "pgdn": "pagedown",
    "pgdown": "pagedown",
    "page_down": "pagedown",
    "control": "ctrl",
    "option": "alt",
    "meta": "alt",
    "cmd": "super",
}
NAMED = {*SYNONYMS.values(), "tab", "backspace", "insert", "home", "end", "up", "down", "left", "right"} - MODIFIERS


def key_name(spelled: str) -> str:
    """Empty if it is no key. Two keys in a row are joined by a comma."""
    names = [_one(part.strip() or part) for part in spelled.lower().split(",")]
    return ",".join(names) if all(names) and len(names) <= 2 else ""


def spelling(name: str) -> str:
    return name.replace("escape", "esc").replace("question_mark", "?")


def is_typed(name: str) -> bool:
    """Whether the key, or either of two, writes a character."""
    return any(len(key) == 1 or key in SIGNS.values() for key in name.replace("shift+", "").split(","))


def _one(spelled: str) -> str:
    *held, key = (SYNONYMS.get(part, part) for part in spelled.split("+"))
    is_key = key in NAMED or (len(key) == 1 and key.isalnum()) or key in (f"f{n}" for n in range(1, 25))
    return "+".join([*sorted(held), key]) if is_key and set(held) <= MODIFIERS else ""
