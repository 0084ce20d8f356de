"""What a card says of somebody: how it is shown, found and changed."""

import re
from collections.abc import Mapping, Sequence

from infer.core.errors import ToolError
from infer.host.text.letters import folded
from infer.kits.contacts.card import Card, Line

BRIEF = {"ORG": "Organization", "EMAIL": "Email", "TEL": "Phone"}
FULL = BRIEF | {
    "NICKNAME": "Nickname",
    "TITLE": "Title",
    "ADR": "Address",
    "BDAY": "Birthday",
    "ANNIVERSARY": "Anniversary",
    "X-ABDATE": "Date",
    "X-ABRELATEDNAMES": "Related",
    "URL": "URL",
    "IMPP": "Messaging",
    "CATEGORIES": "Groups",
    "NOTE": "Note",
}
SHORTEST_NUMBER = 7  # digits that are a whole number without its country


def name_of(card: Card) -> str:
    given_first = (" ".join(line.parts[1:3] + line.parts[:1]) for line in card.all("N"))
    names = [*(line.text for line in card.all("FN")), *given_first, *map(_value, card.all("ORG"))]
    return next((" ".join(name.split()) for name in names if name.strip()), "(no name)")


def facts(card: Card, titles: Mapping[str, str]) -> list[str]:
    return [
        f"{title}{f' ({card.label(line)})' * bool(card.label(line))}: {value}".replace("\n", "\n  ")
        for name, title in titles.items()
        for line in card.all(name)
        if (value := _value(line))
    ]


def details(card: Card) -> str:
    return "".join(f"{fact}\n" for fact in (f"Name: {name_of(card)}", *facts(card, FULL)))


def matches(card: Card, query: str) -> bool:
    words = folded(" ".join(line.text for line in card.all("FN", "N", "NICKNAME", "ORG", "EMAIL")))
    if all(word in words for word in folded(query).split()):
        return True
    if any(map(str.isalpha, query)) or not (digits := _digits(query)):
        return False
    return any(digits in _digits(line.text) or _is_same_number(query, line.text) for line in card.all("TEL"))


def change(card: Card, fields: Mapping[str, str], *, add: bool = False, remove: Sequence[str] = ()) -> None:
    given = {key: value.strip() for key, value in fields.items() if value.strip()}
    unwanted = [line for each in remove for line in _lines_for(card, each)]
    if name := " ".join(given.get("name", "").split()):
        _rename(card, name)
    for key, kind in (("email", "EMAIL"), ("phone", "TEL")):
        old = card.all(kind)
        if key in given and given[key] not in map(_value, old):
            replaced = [line for line in old if line in unwanted] or (old if len(old) == 1 and not add else [])
            card.put(kind, given[key], over=next(iter(replaced), None))
    if "organization" in given:
        company = next(iter(card.all("ORG")), None)
        card.put("ORG", given["organization"], *(company.parts[1:] if company else ()), over=company)
    if "note" in given:
        card.put("NOTE", given["note"], over=next(iter(card.all("NOTE")), None))
    for line in unwanted:
        if line in card.lines:
            card.remove(line)


def _rename(card: Card, name: str) -> None:
    """Phones sort by the parts of a name, so they follow. Those that the new name still has keep their roles."""
    old = next(iter(card.all("N")), None)
    family, _, middle, prefix, suffix = (*(old.parts if old else ()), *[""] * 5)[:5]
    rest = f" {name} "
    for part in filter(None, (prefix, middle, suffix)):
        rest = rest.replace(f" {part} ", " ", 1)
    if not (family and f" {family} " in rest):
        family = rest.split()[-1] if len(rest.split()) > 1 else ""
    first = rest.replace(f" {family} ", " ", 1).strip()
    card.put("FN", name, over=next(iter(card.all("FN")), None))
    card.put("N", family, first, middle if middle in name else "", prefix, suffix, over=old)


def _lines_for(card: Card, unwanted: str) -> list[Line]:
    if kind := {"organization": "ORG", "note": "NOTE"}.get(unwanted):
        return card.all(kind)
    emails = [line for line in card.all("EMAIL") if line.text.casefold() == unwanted.casefold()]
    if found := emails or [line for line in card.all("TEL") if _is_same_number(unwanted, line.text)]:
        return found
    raise ToolError(f"The contact has no email or phone {unwanted!r}, so nothing was changed.")


def _value(line: Line) -> str:
    if line.name in ("ORG", "ADR"):
        return ", ".join(filter(None, line.parts))
    return line.text.removeprefix("tel:").strip()


def _digits(number: str) -> str:
    """Without an extension, and without the zeros that dial out of a town or a country."""
    return re.sub(r"\(0\)|;.*|\D", "", number).lstrip("0")


def _is_same_number(one: str, other: str) -> bool:
    short, long = sorted((_digits(one), _digits(other)), key=len)
    return bool(short) and (short == long or (len(short) >= SHORTEST_NUMBER and long.endswith(short)))
