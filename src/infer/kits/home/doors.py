"""Which calls may let somebody in."""

import json
from collections.abc import Iterator

from infer.kits.home.house import House, domain_of
from infer.kits.home.services import COLLECTIONS, ServiceCall

GUARDED = {"lock": "lock", "alarm_control_panel": "alarm", "siren": "siren"}
DOORS = {"garage": "garage door", "gate": "gate", "door": "door"}
PROGRAMS = ("script", "automation")
CONTROLS = ("button", "switch", "select", "number", "text")

# What acts only on the entities that it names. Any other service, such as mqtt.publish, could reach a lock unseen.
PLAIN = {
    *GUARDED,
    *CONTROLS,
    *("climate", "cover", "fan", "humidifier", "lawn_mower", "light", "media_player", "vacuum", "valve"),
    *("counter", "date", "datetime", "notify", "persistent_notification", "time", "timer", "todo", "tts"),
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text"),
    *("water_heater", "weather", "calendar.get_events", "scene.apply", "scene.turn_on"),
    *("homeassistant.toggle", "homeassistant.turn_off", "homeassistant.turn_on", "homeassistant.update_entity"),
}


def reason_to_ask(house: House, call: ServiceCall) -> str:
    """Empty if the call is known to leave every lock, alarm and door alone."""
    if concerns := [concern for entity in _reached(house, call) if (concern := _concern(house, entity))]:
        return f"reaches {', '.join(concerns)}"
    if call.domain in GUARDED or PLAIN.isdisjoint((call.domain, call.name)) or call.data.keys() & COLLECTIONS:
        return f"calls {call.name}, which could reach a lock, alarm or door"
    return ""


def _reached(house: House, call: ServiceCall) -> Iterator[str]:
    """The targets, whatever the data mentions, and the members of each group and scene among them."""
    data = json.dumps(call.data, ensure_ascii=False).lower()
    waiting, seen = [*call.entities, *(entity for entity in house.states if entity in data)], set()
    while waiting:
        if (entity := waiting.pop(0)) in house.states and entity not in seen:
            seen.add(entity)
            yield entity
            waiting += _members(house, entity)


def _members(house: House, entity: str) -> list[str]:
    attributes = house.states[entity]["attributes"]
    members = attributes.get("entity_id") or attributes.get("group_entities") or []
    return members if isinstance(members, list) else [members]


def _concern(house: House, entity: str) -> str:
    domain = domain_of(entity)
    if guarded := _guarded(house, entity):
        return guarded
    if domain in PROGRAMS or (domain == "scene" and not _members(house, entity)):
        return f"{entity} (which can do anything)"
    if domain in CONTROLS and (device := house.entries[entity].get("device_id")):
        siblings = (other for other, entry in house.entries.items() if entry.get("device_id") == device)
        return next((f"a control of {guarded}" for other in siblings if (guarded := _guarded(house, other))), "")
    return ""


def _guarded(house: House, entity: str) -> str:
    domain = domain_of(entity)
    kind = (
        DOORS.get(house.states[entity]["attributes"].get("device_class")) if domain == "cover" else GUARDED.get(domain)
    )
    return f"the {kind} {entity}" if kind else ""
