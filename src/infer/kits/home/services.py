"""Service calls. Targets become a list of entities first, so that what is judged is what is sent."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

from infer.core.errors import ToolError
from infer.core.messages import Json
from infer.kits.home.house import House, domain_of, unknown

COLLECTIONS = ("area_id", "floor_id", "device_id", "label_id")
UNSETTLED = ("locking", "unlocking", "arming", "disarming")
REPORT_SECONDS = 1


class ServiceCall(NamedTuple):
    domain: str
    service: str
    entities: list[str]
    data: Json
    responds: bool

    @property
    def name(self) -> str:
        return f"{self.domain}.{self.service}"


def resolve(house: House, domain: str, service: str, entity_id: str = "", data: Json | None = None) -> ServiceCall:
    domain = domain.strip().lower()
    service = service.strip().lower().removeprefix(f"{domain}.")
    description = _description(house, domain, service)
    data = dict(data or {})
    if isinstance(data.get("target"), dict):
        data |= data.pop("target")
    named = _ids(entity_id) + _ids(data.pop("entity_id", None))
    entities = [house.find(name) for name in named if name != "all"]
    if "all" in named:
        entities += [entity for entity in house.visible if domain_of(entity) == domain]
    if "target" in description:
        entities += _members(house, {key: _ids(data.pop(key)) for key in COLLECTIONS if key in data})
        filters = (description["target"] or {}).get("entity", ())
        if domains := {each for entry in filters for each in entry.get("domain", ())}:
            entities = [entity for entity in entities if domain_of(entity) in {*domains, "group"}]
        if not entities:
            raise ToolError(f"The target holds nothing that {domain}.{service} acts on. Give an entity_id that fits.")
    return ServiceCall(domain, service, list(dict.fromkeys(entities)), data, "response" in description)


def carry_out(house: House, call: ServiceCall) -> tuple[Any, dict[str, Json]]:
    """The service's response, and the states that changed. A device may report after the call has returned."""
    connection = house.connection
    connection.watch()
    connection.pending = f"{call.name} may have run: check the state before trying again."
    response = connection.ask(
        "call_service",
        domain=call.domain,
        service=call.service,
        service_data=call.data | ({"entity_id": call.entities} if call.entities else {}),
        return_response=call.responds,
    ).get("response")
    deadline = time.monotonic() + REPORT_SECONDS
    with suppress(TimeoutError):
        while not (response or all(_is_settled(connection.changed.get(entity)) for entity in call.entities)):
            connection.receive(deadline)
    return response, connection.changed


def _is_settled(state: Json | None) -> bool:
    return state is not None and state["state"] not in UNSETTLED


def _description(house: House, domain: str, service: str) -> Json:
    domains: dict[str, dict[str, Json]] = house.connection.ask("get_services")
    if domain not in domains:
        raise unknown("domain", domain, domains, "It is the part of an entity's id before the dot.")
    if service not in domains[domain]:
        raise ToolError(f"There is no service {domain}.{service}. Services: {', '.join(sorted(domains[domain]))}.")
    return domains[domain][service]


def _ids(given: object) -> list[str]:
    parts = given if isinstance(given, list) else str(given or "").split(",")
    return [name for part in parts if (name := str(part).strip().lower())]


def _members(house: House, collections: dict[str, list[str]]) -> list[str]:
    if not collections:
        return []
    found = house.connection.ask("extract_from_target", target=collections)
    for key in collections:
        kind = key.removesuffix("_id")
        if missing := found[f"missing_{kind}s"]:
            known = {"area": house.areas, "floor": house.floors}.get(kind, {})
            raise unknown(kind, missing[0], known, "Give its id, or name the entities.")
    return sorted(house.states.keys() & found["referenced_entities"])
