"""What a half-typed /command, @file or #issue may become."""

import re
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from infer.core.context import Settings
from infer.fronts.chat.panels import PANELS

if TYPE_CHECKING:
    from infer.app.chat import Chat

WORD = r"""\A/[\w:-]*\Z|(?<![^\s(\[,])(?:@"[^"\n]*|@[^\s"]*|#[\w-]*)\Z"""
MAX_FILES = 50
FRESH_SECONDS = {"@": 10, "#": 300}


class Completion(NamedTuple):
    text: str
    help: str = ""


def word_ending(text: str) -> str:
    """The word to complete at the end of the text, if there is one."""
    found = re.compile(WORD).search(text, max(len(text) - 500, 0))
    return found[0] if found and not (text.startswith("!") and found[0][0] == "#") else ""


def mention(path: str) -> str:
    return f'@"{path}"' if " " in path else f"@{path}"


class Completions:
    """These take a while, so they are not for the screen's thread."""

    def __init__(self, settings: Settings, chat: Callable[[], "Chat | None"]) -> None:
        self._settings, self._chat = settings, chat
        self._listings: dict[str, tuple[float, Any]] = {}
        self._locks = {sign: threading.Lock() for sign in FRESH_SECONDS}

    def of(self, word: str) -> list[Completion]:
        find = {"/": self._commands, "@": self._files, "#": self._issues}[word[0]]
        return sorted(find(word[1:]), key=lambda each: each.text != word)

    def _commands(self, typed: str) -> list[Completion]:
        helps = {name: panel[1] for name, panel in PANELS.items()}
        for name, command in chat.commands.items() if (chat := self._chat()) else ():
            is_spare_synonym = name != command.names[0] and command.names[0].startswith(typed) and name != typed
            if not is_spare_synonym:
                helps[name] = command.help
        names = sorted((name for name in helps if typed in name), key=lambda name: (not name.startswith(typed), name))
        return [Completion(f"/{name}", helps[name]) for name in names]

    def _files(self, typed: str) -> list[Completion]:
        from infer.host.files.finder import best_matches, list_files

        paths = self._listing("@", lambda: list_files(self._settings.workspace))
        best = best_matches(typed.removeprefix('"').removeprefix("./"), paths, MAX_FILES)
        return [Completion(mention(path)) for path in best if path.isprintable()]

    def _issues(self, typed: str) -> list[Completion]:
        from infer.host.git.github import open_issues

        titles: dict[str, str] = self._listing("#", lambda: open_issues(self._settings))
        return [
            Completion(f"#{number}", title)
            for number, title in titles.items()
            if number.startswith(typed) or (not typed.isdigit() and typed.lower() in title.lower())
        ]

    def _listing(self, sign: str, fetch: Callable[[], object]) -> Any:
        with self._locks[sign]:
            if sign not in self._listings or time.monotonic() - self._listings[sign][0] > FRESH_SECONDS[sign]:
                listing = fetch()
                self._listings[sign] = time.monotonic(), listing
            return self._listings[sign][1]
