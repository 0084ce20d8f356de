"""What `infer agents` and `/agents` do. Each verb gets the flags, and returns the text to show."""

from collections.abc import Callable

from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.agents import a2a_agents
from infer.host.settings.layers import Settings
from infer.host.settings.variables import CREDENTIALS
from infer.host.terminal.tables import plain, table


def rows(settings: Settings) -> list[Json]:
    return [a2a_agents.masked(agent) for agent in a2a_agents.listed(settings).values()]


def list_all(flags: Json, settings: Settings) -> str:
    agents = rows(settings)
    if not agents:
        return "No A2A agent is configured. Add one with `infer agents add NAME URL`."
    return table(agents, ("name", "url", "enabled", "run", "source"))


def show(flags: Json, settings: Settings, name: str) -> str:
    agent = a2a_agents.masked(a2a_agents.find(settings, name))
    return "\n".join(f"{plain(key)}: {plain(value)}" for key, value in agent.items() if value not in ("", {}))


def init(flags: Json, settings: Settings) -> str:
    path = a2a_agents.usual_file(settings, personal="userspace" in flags)
    if path.exists():
        return f"{path} exists already."
    a2a_agents.create(settings, path)
    return f"Created {path}."


def add(flags: Json, settings: Settings, name: str, url: str = "") -> str:
    fields = _fields(flags | {"url": url} if url else flags)
    path = a2a_agents.usual_file(settings, personal="userspace" in flags or _has_secret(fields))
    a2a_agents.add(settings, path, name, fields)
    return f"Added {name} to {path}."


def update(flags: Json, settings: Settings, name: str) -> str:
    if not (fields := _fields(flags)):
        raise UsageError("Say what to change, such as --url URL. See `infer agents --help`.")
    personal = str(a2a_agents.usual_file(settings, personal=True))
    if _has_secret(fields) and a2a_agents.find(settings, name)["source"] != personal:
        raise UsageError("A project's file is no place for a secret. Give the value as '${VARIABLE}'.")
    return f"Updated {name} in {a2a_agents.update(settings, name, fields)}."


def remove(flags: Json, settings: Settings, name: str) -> str:
    return f"Removed {name} from {a2a_agents.update(settings, name, None)}."


def enable(flags: Json, settings: Settings, name: str) -> str:
    return f"Enabled {name} in {a2a_agents.update(settings, name, {'enabled': True})}."


def disable(flags: Json, settings: Settings, name: str) -> str:
    return f"Disabled {name} in {a2a_agents.update(settings, name, {'enabled': False})}."


VERBS: dict[str, Callable[..., str]] = {
    "list": list_all,
    "show NAME": show,
    "init": init,
    "add NAME [URL]": add,
    "update NAME": update,
    "remove NAME": remove,
    "enable NAME": enable,
    "disable NAME": disable,
}


def _fields(flags: Json) -> Json:
    fields = {key.replace("-", "_"): flags[key] for key in ("url", "artifacts-url", "oci", "model") if key in flags}
    if "run" in flags or "no-run" in flags:
        fields["run"] = "run" in flags
    for flag, field in (("environment", "environment"), ("header", "headers")):
        if flag in flags:
            if not all("=" in pair[1:] for pair in flags[flag]):
                raise UsageError(f"--{flag} takes NAME=VALUE.")
            fields[field] = dict(pair.split("=", 1) for pair in flags[flag])
    return fields


def _has_secret(fields: Json) -> bool:
    variables = [value for name, value in fields.get("environment", {}).items() if name.endswith(CREDENTIALS)]
    return any("${" not in value for value in [*fields.get("headers", {}).values(), *variables])
