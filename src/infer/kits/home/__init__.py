"""Home Assistant."""

from typing import Annotated, Any

from infer.core.context import Context
from infer.core.messages import Json
from infer.core.tools import Effect, Result, tool
from infer.host.users.accounts import zone_of
from infer.kits.home import wording
from infer.kits.home.camera import snapshot
from infer.kits.home.doors import reason_to_ask
from infer.kits.home.house import domain_of, visit
from infer.kits.home.services import carry_out, resolve


@tool(Effect.READS)
def ha_list(
    ctx: Context,
    target: Annotated[str, '"areas", an area or floor, "unassigned" or "all"'],
    domain: Annotated[str, "such as light or sensor"] = "",
) -> str:
    """List the home's areas, or the entities in one with their states. Start with "areas"."""
    with visit(ctx) as house:
        if target.strip().lower() == "areas":
            return wording.overview(house)
        return wording.listing(house, target, domain.strip().lower(), zone_of(ctx.user))


@tool(Effect.READS)
def ha_state(ctx: Context, entity_id: str) -> Result:
    """An entity's state and attributes."""
    with visit(ctx) as house:
        entity = house.find(entity_id)
        text = wording.details(house.states[entity], zone_of(ctx.user))
    # Anybody can put words in a calendar, by sending an invitation.
    return Result(text, extra={"outside": entity} if domain_of(entity) == "calendar" else None)


def _may_open_a_door(ctx: Context, arguments: Json) -> str:
    with visit(ctx) as house:
        return reason_to_ask(house, resolve(house, **arguments))


@tool(Effect.ACTS, insists=_may_open_a_door)
def ha_call(
    ctx: Context,
    domain: str,
    service: Annotated[str, "such as turn_on"],
    entity_id: Annotated[str, "one, or several with commas"] = "",
    data: Annotated[dict[str, Any], 'such as {"brightness_pct": 50} or {"area_id": "kitchen"}'] | None = None,
) -> Result:
    """Call a Home Assistant service. Returns the states that follow."""
    zone = zone_of(ctx.user)
    with visit(ctx) as house:
        call = resolve(house, domain, service, entity_id, data)
        response, changed = carry_out(house, call)
        lines = [f"Called {call.name}."]
        for entity in call.entities:
            note = "" if entity in changed else " (no change so far)"
            lines.append(wording.line(changed.get(entity) or house.states[entity], zone) + note)
    if not response:
        return Result("\n".join(lines))
    return Result(f"{lines[0]}\n{wording.value(response, zone)}", extra={"outside": call.name})


@tool(Effect.READS)
def ha_camera_snapshot(ctx: Context, entity_id: str) -> Result:
    """See what a camera shows now."""
    with visit(ctx) as house:
        camera = house.find(entity_id, "camera")
    return Result(f"[A snapshot from {camera}.]", images=[snapshot(ctx, camera)])
