"""What the contact tools do."""

from collections.abc import Sequence
from uuid import uuid4

from infer.core.errors import InferError, ToolError
from infer.core.tools import Result
from infer.host.editing.diff import diff
from infer.host.parallel import for_each
from infer.host.text.letters import folded
from infer.host.users.dav import CARDDAV, Dav, Item, as_read
from infer.kits.contacts.card import Card
from infer.kits.contacts.person import BRIEF, change, details, facts, matches, name_of
from infer.kits.planned import Plan


class Books(Dav):
    service = CARDDAV

    def search(self, query: str, address_book: str, limit: int) -> Result:
        """Every card is fetched, since servers match neither across accents nor across phone formats."""
        items, faults = self._everything(address_book)
        found = []
        for item in items:
            try:
                if matches(card := Card(item.text), query):
                    found.append((card, item))
            except ToolError as error:
                faults.append(f"Left out: {item.path}. {error}")
        found.sort(key=lambda each: folded(name_of(each[0])))
        shown = found[: max(limit, 1)]
        lines = ["; ".join([f"- {name_of(card)}", *facts(card, BRIEF), f"Path: {item.path}"]) for card, item in shown]
        if len(found) > len(shown):
            lines.append(f"{len(found) - len(shown)} more match. Narrow the query or raise the limit.")
        text = "\n".join((lines or [f"No contact matches {query!r}."]) + faults)
        return Result(text, extra=as_read(*(item for _, item in shown)))

    def contact(self, path: str) -> Result:
        return _shown("", self.read(path))

    def creation(self, address_book: str, **fields: str) -> Plan:
        if not fields["name"].strip():
            raise ToolError("A contact needs a name.")
        book, uid = self.only(address_book), str(uuid4())
        card = Card(f"BEGIN:VCARD\nVERSION:3.0\nUID:{uid}\nEND:VCARD")
        change(card, fields)
        return Plan(
            diff(book.name, None, details(card)), lambda: _shown("Created.\n", self.create(book, uid, str(card)))
        )

    def update(self, path: str, add: bool, remove: Sequence[str], **fields: str) -> Plan:
        if not (remove or any(fields.values())):
            raise ToolError("Give a field to change. To empty one, name it in `remove`.")
        item = self.unchanged(path)
        card = Card(item.text)
        change(card, fields, add=add, remove=remove)
        preview = diff(path, details(Card(item.text)), details(card))
        return Plan(preview, lambda: _shown("Updated.\n", self.replace(item, str(card))))

    def deletion(self, path: str) -> Plan:
        item = self.unchanged(path)
        return Plan(diff(path, details(Card(item.text)), None), lambda: self.delete(item))

    def _everything(self, address_book: str) -> tuple[list[Item], list[str]]:
        """The cards, and a line for each book that failed."""
        books = self.named(address_book) or [self.only(address_book)]
        results = for_each(self._ctx, "Address books", books, lambda book: self.query(book, ""))
        faults = [
            f"Cannot read {b.name}. {r}" for b, r in zip(books, results, strict=True) if isinstance(r, InferError)
        ]
        if len(faults) == len(books):
            raise ToolError("\n".join(faults))
        return [item for result in results if isinstance(result, list) for item in result], faults


def _shown(outcome: str, item: Item) -> Result:
    return Result(f"{outcome}{details(Card(item.text))}Path: {item.path}", extra=as_read(item))
