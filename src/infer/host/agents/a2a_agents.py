"""The A2A agents that the user has listed, and changes to agents.yaml."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from infer.core.errors import InferError, UsageError
from infer.core.messages import Json
from infer.host.files.documents import parse_mapping
from infer.host.http import origin
from infer.host.settings import values
from infer.host.settings.editing import held, save
from infer.host.settings.layers import Settings
from infer.host.settings.places import SettingsFile
from infer.host.settings.schema import SCHEMA

ROW = SCHEMA["agents.agents"]
PRESET_PORTS = {
    "mock-agent": 8081,
    "google-calendar-agent": 8082,
    "browser-agent": 8083,
    "documentation-agent": 8085,
    "n8n-agent": 8086,
}
PRESET_EXTRAS: Json = {
    "browser-agent": {
        "artifacts_url": "http://localhost:8084",
        "environment": {"A2A_AGENT_CLIENT_TOOLS_CREATE_ARTIFACT": "true"},
    }
}


def listed(settings: Any) -> dict[str, Json]:
    """By name. Unlike other lists, the user's and the project's add up. `source` says where each is from."""
    agents = {}
    changed_here = settings["agents.agents"] if settings.strength("agents.agents") == len(settings.layers) else ()
    for url in settings["a2a.agents"]:
        agents[url] = values.convert(ROW, [{"name": url, "url": url}])[0] | {"source": settings.source("a2a.agents")}
    for layer in settings.layers:
        for agent in layer.values.get(("agents", "agents"), ()):
            name = agent["name"] or agent["url"]
            agents[name] = agent | {"name": name, "source": layer.source}
    return agents | {each["name"]: each for each in changed_here}


def masked(agent: Json) -> Json:
    return dict(values.mask(ROW, [agent])[0])


def find(settings: Settings, name: str) -> Json:
    agents = listed(settings)
    if name not in agents:
        raise UsageError(f"There is no agent {name}. Agents: {', '.join(agents) or 'none'}.")
    return agents[name]


def usual_file(settings: Settings, *, personal: bool) -> Path:
    return ((not personal and settings.project.infer_folder) or settings.home / ".infer") / "agents.yaml"


def create(settings: Settings, path: Path) -> None:
    with _editing(settings, path):
        pass


def add(settings: Settings, path: Path, name: str, fields: Json) -> None:
    agent = {"name": name, **(fields if "url" in fields else _changed(_preset(name), fields))}
    with _editing(settings, path) as agents:
        if any(each.get("name") == name for each in agents):
            raise UsageError(f"{path} already has an agent {name}. Change it with `update`.")
        agents.append(_checked(agent))


def update(settings: Settings, name: str, fields: Json | None) -> Path:
    """Changes the entry in the file that has it. No `fields` removes the entry."""
    path = Path(find(settings, name)["source"])
    if path.name != "agents.yaml":
        raise UsageError(f"{name} is set by {path}, not in an agents.yaml. Change it there.")
    with _editing(settings, path) as agents:
        for at in reversed([at for at, each in enumerate(agents) if name == (each.get("name") or each.get("url"))]):
            if fields is None:
                del agents[at]
            else:
                _checked(_changed(agents[at], fields))
    return path


def _preset(name: str) -> Json:
    name = name.removesuffix("-agent") + "-agent"
    if name not in PRESET_PORTS:
        raise UsageError(f"Give the agent's URL, or name a preset: {', '.join(PRESET_PORTS)}.")
    url, image = f"http://localhost:{PRESET_PORTS[name]}", f"ghcr.io/inference-gateway/{name}:latest"
    return {"url": url, "oci": image, "run": True, **PRESET_EXTRAS.get(name, {})}


def _changed(agent: Json, fields: Json) -> Json:
    for key, value in fields.items():
        agent[key] = {**(agent.get(key) or {}), **value} if isinstance(value, dict) else value
    return agent


def _checked(agent: Json) -> Json:
    for url in filter(None, (agent.get("url"), agent.get("artifacts_url"))):
        if "${" not in str(url) and not origin(str(url)):
            raise UsageError(f"{url!r} is not a URL such as http://localhost:8080.")
    if agent.get("run") and not agent.get("oci"):
        raise UsageError("An agent that infer runs needs an image. Add --oci IMAGE.")
    return agent


@contextmanager
def _editing(settings: Settings, path: Path) -> Iterator[list[Json]]:
    """The file's list, with variables unexpanded. It is saved with its comments."""
    from ruamel.yaml import YAML

    yaml, saved = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.preserve_quotes, yaml.width = True, 4096
    if path.parent != settings.home / ".infer" and settings.untrusted:
        raise InferError("This project is not trusted. Run `infer trust`, or use --userspace.")
    with held(settings, file := SettingsFile(path, ("agents",))) as text:
        document = yaml.load(text if parse_mapping(path, text) else f"{text}\nagents:\n".lstrip())
        agents = document["agents"] = document.get("agents") or []
        if not isinstance(agents, list) or not all(isinstance(each, dict) for each in agents):
            raise InferError(f"In {path}, `agents` must be a list of records. Correct the file.")
        yield agents
        yaml.dump(document, saved)
        save(settings, file, saved.getvalue())
