"""The home as the model reads it."""

import json
import re
from collections import Counter
from datetime import datetime, tzinfo

from infer.core.messages import Json
from infer.kits.home.house import UNASSIGNED, House, aliases_of, domain_of

MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
# The first three hold a token that opens a camera or player to anybody.
WITHHELD = ("access_token", "entity_picture", "entity_picture_local", "friendly_name", "icon", "supported_features")
HEADLINES = ("brightness", "current_position", "current_temperature", "temperature", "percentage", "volume_level")


def overview(house: House) -> str:
    counts = Counter(map(house.area_of, house.visible))
    lines = [f"floor {key}: {_titled(floor)}" for key, floor in house.floors.items()]
    for key, area in house.areas.items():
        floor = f", on floor {area['floor_id']}" if area["floor_id"] else ""
        lines.append(f"{key}: {_titled(area)}{floor}, entities: {counts[key]}")
    return "\n".join([*lines, f"{UNASSIGNED}: in no area, entities: {counts[UNASSIGNED]}"])


def listing(house: House, place: str, domain: str, zone: tzinfo) -> str:
    lines: dict[str, list[str]] = {area: [] for area in house.areas_in(place)}
    present = [entity for entity in house.visible if house.area_of(entity) in lines]
    for entity in present:
        if domain in ("", domain_of(entity)):
            lines[house.area_of(entity)].append(line(house.states[entity], zone) + _also(house.entries[entity]))
    sections = ["\n".join([f"{area}:", *entities]) for area, entities in lines.items() if entities]
    domains = ", ".join(sorted(set(map(domain_of, present)))) or "none"
    return "\n\n".join(sections) or f"Nothing matches. Domains in {place}: {domains}."


def line(state: Json, zone: tzinfo) -> str:
    attributes = state["attributes"]
    name = f" ({attributes['friendly_name']})" if attributes.get("friendly_name") else ""
    reading = f"{value(state['state'], zone)} {attributes.get('unit_of_measurement') or ''}".rstrip()
    more = "".join(f", {key} {attributes[key]}" for key in HEADLINES if attributes.get(key) is not None)
    return f"{state['entity_id']}{name}: {reading}{more}"


def details(state: Json, zone: tzinfo) -> str:
    fields = state["attributes"] | {"last_changed": state["last_changed"]}
    shown = {key: each for key, each in fields.items() if each is not None and key not in (*WITHHELD, *HEADLINES)}
    return "\n".join([line(state, zone), *(f"{key}: {value(each, zone)}" for key, each in shown.items())])


def value(given: object, zone: tzinfo) -> str:
    """With every time in the user's zone."""

    def localise(match: re.Match[str]) -> str:
        try:
            return datetime.fromisoformat(match[0]).astimezone(zone).isoformat(timespec="seconds")
        except (ValueError, OverflowError):
            return match[0]

    return MOMENT.sub(localise, given if isinstance(given, str) else json.dumps(given, ensure_ascii=False))


def _titled(entry: Json) -> str:
    return f"{entry['name']}{_also(entry)}"


def _also(entry: Json) -> str:
    return f" [also: {', '.join(aliases)}]" if (aliases := aliases_of(entry)) else ""
