"""What Home Assistant knows of a home. Each part is fetched when it is first needed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import cached_property

from infer.core.context import Context
from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.kits.home.connection import Connection, connected

UNASSIGNED = "unassigned"


class House:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @cached_property
    def states(self) -> dict[str, Json]:
        return {state["entity_id"]: state for state in self.connection.ask("get_states")}

    @cached_property
    def entries(self) -> dict[str, Json]:
        """The registry's entry for every entity, empty where it has none. The plain list lacks the aliases."""
        entries = self.connection.ask("config/entity_registry/get_entries", entity_ids=list(self.states))
        return {entity: entry or {} for entity, entry in entries.items()}

    @cached_property
    def visible(self) -> list[str]:
        entries = self.entries.items()
        return sorted(entity for entity, entry in entries if not (entry.get("hidden_by") or entry.get("disabled_by")))

    @cached_property
    def areas(self) -> dict[str, Json]:
        return self._registry("area", "area_id")

    @cached_property
    def floors(self) -> dict[str, Json]:
        return self._registry("floor", "floor_id")

    @cached_property
    def devices(self) -> dict[str, Json]:
        return self._registry("device", "id")

    def area_of(self, entity: str) -> str:
        entry = self.entries[entity]
        device = self.devices.get(entry.get("device_id", ""), {})
        parent = self.devices.get(device.get("parent_device_id", ""), {})
        return entry.get("area_id") or device.get("area_id") or parent.get("area_id") or UNASSIGNED

    def areas_in(self, place: str) -> list[str]:
        """The areas that an id, name or alias of an area or floor stands for."""
        wanted = place.strip().casefold()
        everywhere = [*self.areas, UNASSIGNED]
        meanings = {"all": everywhere, UNASSIGNED: [UNASSIGNED]}
        for key, floor in self.floors.items():
            areas = [area for area, entry in self.areas.items() if entry["floor_id"] == key]
            meanings |= dict.fromkeys(_names(key, floor), areas)
        for key, area in self.areas.items():
            meanings |= {name: [key] for name in _names(key, area)}
        if wanted not in meanings:
            raise unknown("area or floor", wanted, meanings, 'The target "areas" lists them.')
        return meanings[wanted]

    def find(self, name: str, domain: str = "") -> str:
        """The id of a visible entity. Home Assistant itself reports success for one that does not exist."""
        entity = name.strip().lower()
        known = [each for each in self.visible if domain in ("", domain_of(each))]
        if entity not in known:
            raise unknown(domain or "entity", entity, known, "ha_list shows what there is.")
        return entity

    def _registry(self, kind: str, key: str) -> dict[str, Json]:
        return {entry[key]: entry for entry in self.connection.ask(f"config/{kind}_registry/list")}


@contextmanager
def visit(ctx: Context) -> Iterator[House]:
    with connected(ctx) as connection:
        yield House(connection)


def domain_of(entity: str) -> str:
    return entity.partition(".")[0]


def aliases_of(entry: Json) -> list[str]:
    """A null among them stands for the entity's own name."""
    return [alias for alias in entry.get("aliases", ()) if alias]


def unknown(kind: str, name: str, known: Iterable[str], remedy: str) -> ToolError:
    near = get_close_matches(name, list(known))
    return ToolError(f"There is no {kind} {name}. " + (f"Near names: {', '.join(near)}." if near else remedy))


def _names(key: str, entry: Json) -> list[str]:
    return [name.casefold() for name in (key, entry["name"], *aliases_of(entry))]
