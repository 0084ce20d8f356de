"""Tells reasoning from the answer where a model writes it inline, in <think> or <thinking>."""

from collections.abc import Callable

TAGS = ("<think>", "<thinking>")


class ThinkTags:
    """A tag in code or in a JSON answer is text, and so is one in mid-answer that is never closed."""

    def __init__(self, say: Callable[[str], None], think: Callable[[str], None]) -> None:
        self._say, self._think = say, think
        self._held = ""  # what may be the start of a tag
        self._tag = ""  # the open one
        self._inside: list[str] = []  # of a block in mid-answer, until it is known to be one
        self._first = ""  # the answer's first character
        self._indent = ""  # the white space before it
        self._backticks = 0

    def feed(self, text: str) -> None:
        text, self._held = self._held + text, ""
        while text:
            text = self._read_block(text) if self._tag else self._read_answer(text)

    def flush(self) -> None:
        if self._tag and not self._first:
            self._think(self._held)
        else:
            self._answer("".join([self._tag, *self._inside, self._held]))
        self._held, self._tag, self._inside = "", "", []

    def _read_answer(self, text: str) -> str:
        if "<th" not in text and not text.endswith(("<", "<t")):
            self._answer(text)
            return ""
        at = text.find("<th") if "<th" in text else text.rindex("<")
        self._answer(text[:at])
        if self._first not in ("{", "[") and not self._backticks % 2:
            for tag in TAGS:
                if text.startswith(tag, at):
                    self._tag = tag
                    return text[at + len(tag) :]
                if tag.startswith(text[at : at + len(tag)]):
                    self._held = text[at:]
                    return ""
        self._answer("<")
        return text[at + 1 :]

    def _read_block(self, text: str) -> str:
        end = "</" + self._tag[1:]
        inside, closed, rest = text.partition(end)
        if not closed and (at := text.rfind("<")) >= 0 and end.startswith(text[at:]):
            inside, self._held = text[:at], text[at:]
        self._inside.append(inside)
        if closed or not self._first:
            self._think("".join(self._inside))
            self._inside = []
        if closed:
            self._tag = ""
        return rest

    def _answer(self, text: str) -> None:
        if not self._first:
            text = (self._indent + text).lstrip("\r\n")
            self._indent, self._first = text, text.lstrip()[:1]
        if text and self._first:
            self._backticks += text.count("`")
            self._say(text)
