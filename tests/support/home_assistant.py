"""A real Home Assistant on loopback, with its demo devices and a small house around them."""

import json
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
from websockets.sync.client import connect

from support.command import need, wait_until, write
from support.servers import free_port

PYTHON = Path.home() / ".cache/infer-tests/home-assistant/bin/python"
# Without the parts that call out, or look for the machine's own address.
LAUNCH = """
import sys
from homeassistant import __main__, bootstrap
from homeassistant.components.network import util
bootstrap.DEFAULT_INTEGRATIONS -= {"analytics", "marketplace"}
util.async_get_source_ip = lambda target: "127.0.0.1"
sys.exit(__main__.main())
"""
UNLOCK = {"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}}
CONFIGURATION = {
    "demo": {},
    "group": {"doors": {"entities": ["lock.front_door"]}, "downstairs": {"entities": ["group.doors"]}},
    "cover": [{"platform": "group", "name": "Every cover", "entities": ["cover.garage_door", "cover.hall_window"]}],
    "script": {"welcome": {"sequence": [UNLOCK]}},
    "automation": [{"alias": "Arrive", "triggers": [], "actions": [UNLOCK]}],
    "scene": [
        {"name": "Open house", "entities": {"lock.front_door": "unlocked"}},
        {"name": "Reading", "entities": {"light.ceiling_lights": "on"}},
    ],
}
FURNISHING = [
    ("floor_registry/create", {"name": "Upstairs", "aliases": ["Nahoře"]}),
    ("area_registry/create", {"name": "Study", "aliases": ["Den"], "floor_id": "upstairs"}),
    ("label_registry/create", {"name": "Entry"}),
]
IN_THE_STUDY = {
    "light.bed_light": {"name": "Bulb", "aliases": ["Reading lamp"]},
    "cover.garage_door": {"name": "Motor", "labels": ["entry"]},
    "light.office_rgbw_lights": {"name": "Hidden", "hidden_by": "user"},
    "switch.ac": {"name": "Disabled", "disabled_by": "user"},
}


class HomeAssistant:
    def __init__(self, port):
        self.port, self.url, self.token = port, f"http://127.0.0.1:{port}", ""
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def ask(self, command, **fields):
        with connect(f"ws://127.0.0.1:{self.port}/api/websocket", proxy=None) as websocket:
            for message in ({"type": "auth", "access_token": self.token}, {"id": 1, "type": command, **fields}):
                websocket.recv()
                websocket.send(json.dumps(message))
            reply = json.loads(websocket.recv())
        assert reply["success"], reply
        return reply["result"]

    def state(self, entity):
        return self.http.get(f"/api/states/{entity}").json().get("state")

    def device_of(self, entity):
        return self.ask("config/entity_registry/get", entity_id=entity)["device_id"]

    def is_up(self):
        with suppress(httpx2.TransportError):
            return self.http.get("/api/onboarding").is_success

    def move_in(self):
        client = {"client_id": f"{self.url}/"}
        owner = {"name": "Owner", "username": "owner", "password": "for-the-tests", "language": "en"}
        code = self.http.post("/api/onboarding/users", json=client | owner).json()["auth_code"]
        grant = client | {"grant_type": "authorization_code", "code": code}
        self.token = self.http.post("/auth/token", data=grant).json()["access_token"]
        self.token = self.ask("auth/long_lived_access_token", client_name="tests", lifespan=1)
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self.ask("http/config/promote")  # or it restarts after five minutes, on every interface
        wait_until(lambda: self.http.get("/api/config").json()["state"] == "RUNNING", 60)

    def furnish(self):
        wait_until(lambda: self.state("lock.front_door") and self.state("camera.demo_camera"))
        for command, fields in FURNISHING:
            self.ask(f"config/{command}", **fields)
        for entity, fields in IN_THE_STUDY.items():
            self.ask("config/entity_registry/update", entity_id=entity, area_id="study", **fields)
        self.ask("config/device_registry/update", device_id=self.device_of("light.kitchen_lights"), area_id="kitchen")
        flows = "/api/config/config_entries/flow"
        flow = self.http.post(flows, json={"handler": "template"}).json()["flow_id"]
        for step in ({"next_step_id": "button"}, {"name": "Opener", "device_id": self.device_of("cover.garage_door")}):
            self.http.post(f"{flows}/{flow}", json=step).raise_for_status()


@contextmanager
def running(folder):
    need(PYTHON.exists(), "Home Assistant is not installed: run .ci/home-assistant")
    server = HomeAssistant(free_port())
    http = {"server_host": "127.0.0.1", "server_port": server.port}
    write(folder / "configuration.yaml", json.dumps(CONFIGURATION | {"http": http}))
    command = [PYTHON, "-c", LAUNCH, "-c", folder, "--skip-pip"]
    with (
        (folder / "output.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=folder, env={"HOME": str(folder)}) as process,
        server.http,
    ):
        try:
            wait_until(lambda: process.poll() is not None or server.is_up(), 90)
            assert process.poll() is None, (folder / "output.log").read_text()
            server.move_in()
            server.furnish()
            yield server
        finally:
            process.kill()
