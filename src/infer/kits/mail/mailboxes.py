"""Finding and fetching messages. Folders are opened read-only and bodies are peeked at, so no flag ever changes."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from imaplib import IMAP4, Time2Internaldate
from itertools import islice
from typing import Any

from imap_tools.mailbox import BaseMailBox
from imap_tools.utils import encode_folder

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.host.users.accounts import zone_of
from infer.kits.mail.connection import Connection
from infer.kits.mail.message import Mail

INBOX = "INBOX"
HEADERS = "BODY.PEEK[HEADER.FIELDS (DATE FROM TO CC SUBJECT)]"
USES = ("sent", "drafts", "trash", "junk", "archive", "all", "flagged")
USUAL_SENT_NAMES = ("sent", "sent items", "sent messages", "inbox.sent")
BATCH = 200
MAX_RECENT = 2000
MAX_BYTES = 100 << 20
MAX_HOURS = 50 * 365 * 24


class Mailboxes:
    """For `ctx.use`. An empty name means the inbox."""

    def __init__(self, ctx: Context) -> None:
        self._connection = Connection(ctx)
        self._zone = zone_of(ctx.user)

    def close(self) -> None:
        self._connection.close()

    def uses(self) -> dict[str, str]:
        """Each folder's name and its special use, such as "sent", if it has one."""
        uses = {}
        for folder in self._connection.run(lambda server: server.folder.list()):
            flags = {flag.lower().lstrip("\\") for flag in folder.flags}
            if not flags & {"noselect", "nonexistent"}:
                uses[folder.name] = next((use for use in USES if use in flags), "")
        return uses

    def latest(self, mailbox: str, limit: int, *, hours: float = 0, unseen: bool = False, **words: str) -> list[Mail]:
        """Headers alone, newest first. `words` are by IMAP's search keys, and `participant`."""
        since = datetime.now(UTC) - timedelta(hours=min(hours, MAX_HOURS)) if hours else None
        words = {key: text for key, typed in words.items() if (text := " ".join(typed.replace("\0", " ").split()))}

        def find(server: BaseMailBox) -> Iterator[Mail]:
            count = _examine(server, mailbox)
            if not (since or unseen or words):
                last = f"{max(count - limit + 1, 1)}:{count}"
                yield from self._parsed(mailbox, server.client.fetch(last, _items(HEADERS))) if count else ()
                return
            uids, step = sorted(_matching(server.client, since, unseen, words), reverse=True), min(limit, BATCH)
            for start in range(0, len(uids), step):
                batch = ",".join(map(str, uids[start : start + step]))
                found = self._parsed(mailbox, server.client.uid("FETCH", batch, _items(HEADERS)))
                yield from (mail for mail in found if not since or mail.arrived >= since)

        return self._connection.run(lambda server: list(islice(find(server), limit)))

    def recent(self, mailbox: str, sent: str, hours: float) -> list[Mail]:
        """The headers of what came and what the user sent, oldest first."""
        names = {mailbox or INBOX, sent or self._sent()} - {""}
        found = [mail for name in names for mail in self.latest(name, MAX_RECENT, hours=hours)]
        return sorted(found, key=lambda mail: (mail.arrived, mail.uid))

    def read(self, mailbox: str, uid: int, max_bytes: int = MAX_BYTES) -> Mail:
        if not (found := self.read_all(mailbox, [uid], max_bytes) if 0 < uid < 1 << 32 else []):
            raise ToolError(f"There is no message {uid} in {mailbox or INBOX}. imap_list_messages gives the UIDs.")
        return found[0]

    def read_all(self, mailbox: str, uids: list[int], max_bytes: int) -> list[Mail]:
        """Newest first, without those that have been deleted meanwhile."""

        def fetch(server: BaseMailBox) -> Any:
            _examine(server, mailbox)
            return server.client.uid("FETCH", ",".join(map(str, uids)), _items(f"BODY.PEEK[]<0.{max_bytes}>"))

        return self._parsed(mailbox, self._connection.run(fetch), max_bytes)

    def _sent(self) -> str:
        uses = self.uses()
        flagged = [name for name, use in uses.items() if use == "sent"]
        return next(iter(flagged or [name for name in uses if name.lower() in USUAL_SENT_NAMES]), "")

    def _parsed(self, mailbox: str, reply: Any, max_bytes: int = 0) -> list[Mail]:
        """Servers put a message's facts before its text or after it, and mix in news of other messages' flags."""
        pieces, found = _checked(reply), []
        for piece, after in zip(pieces, [*pieces[1:], b""], strict=True):
            if isinstance(piece, tuple):
                facts = (piece[0] + (after if isinstance(after, bytes) else b"")).decode(errors="replace")
                found.append(Mail(mailbox or INBOX, facts, piece[1], self._zone, len(piece[1]) == max_bytes > 0))
        return sorted(found, key=lambda mail: -mail.uid)


def _items(text: str) -> str:
    return f"(UID FLAGS INTERNALDATE {text})"


def _examine(server: BaseMailBox, mailbox: str) -> int:
    """Open a folder, and count its messages."""
    status, counts = server.client.select(encode_folder(mailbox or INBOX).decode(), readonly=True)
    if status != "OK":
        raise ToolError(f"There is no folder {mailbox!r} to read. imap_list_mailboxes gives the names.")
    return int(counts[-1] or 0)


def _matching(client: IMAP4, since: datetime | None, unseen: bool, words: dict[str, str]) -> set[int]:
    """SINCE knows only days, in the server's zone, so it starts a day early."""
    criteria = ["UNDELETED", *["UNSEEN"] * unseen]
    if since:
        criteria += ["SINCE", Time2Internaldate(since - timedelta(days=1))[1:12]]

    def search(*key: str, text: str = "") -> set[int]:
        # A literal is never read as a command. imaplib can send one at a time, hence a search for each text.
        client.literal = text.encode(errors="replace") or None  # type: ignore[assignment]
        charset = [] if text.isascii() else ["CHARSET", "UTF-8"]
        lines = _checked(client.uid("SEARCH", *charset, *criteria, *key))
        return {int(uid) for line in lines for uid in re.findall(rb"\d+", line or b"")}

    def having(key: str, text: str) -> set[int]:
        keys = ("FROM", "TO", "CC") if key == "participant" else (key.upper(),)
        return {uid for each in keys for uid in search(each, text=text)}

    return set.intersection(*(having(key, text) for key, text in words.items())) if words else search()


def _checked(reply: Any) -> list[Any]:
    status, pieces = reply
    if status != "OK":
        raise ToolError(f"The mail server refused: {pieces[-1].decode(errors='replace')}")
    return list(pieces)
