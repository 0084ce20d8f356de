"""The server's process: llama.cpp on loopback behind a key, until it has been idle long enough."""

import http.client
import json
import os
import secrets
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, Any

import xllamacpp  # type: ignore[import-untyped]

from infer.core.messages import Json
from infer.models.local.state import Served, publish

POLL_SECONDS = 0.5
GRACE_SECONDS = 2
PROMPT_CACHE_MIB = 1024
WARNINGS = 2


def run(name: str, weights: Path, state: Path, options: Json) -> None:
    key = secrets.token_urlsafe(32)
    server = xllamacpp.Server(_parameters(name, weights, key, options))
    address = server.listening_address
    announcement = publish(state, Served(f"{address}/v1", key, name, _slots(address, key)[0]["n_ctx"]))
    _wait_for_quiet(address, key, announcement, options["idle_minutes"] * 60)
    with suppress(FileNotFoundError):
        if os.path.samestat(state.stat(), os.fstat(announcement.fileno())):
            state.unlink()
    _wait_for_quiet(address, key, announcement, GRACE_SECONDS)  # for a client that had just read the file


def _parameters(name: str, weights: Path, key: str, options: Json) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = str(weights)
    parameters.model_alias = {name}
    parameters.hostnames, parameters.port = ["127.0.0.1"], 0
    parameters.api_keys = [key]
    parameters.ui = False
    parameters.cors_origins = "localhost"
    parameters.verbosity = WARNINGS
    parameters.n_ctx = options["context_size"]
    parameters.cache_ram_mib = PROMPT_CACHE_MIB
    parameters.sampling.temp = options["temperature"]
    parameters.enable_reasoning = 0
    if threads := options["threads"]:
        parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = threads
    if _is_smollm3(weights):
        parameters.chat_template = Path(__file__).with_name("smollm3.jinja").read_text()
    return parameters


def _is_smollm3(weights: Path) -> bool:
    # The architecture is a GGUF file's first field. GGUFReader would spend seconds on the vocabulary.
    with weights.open("rb") as file:
        return b"smollm3" in file.read(80)


def _slots(address: str, key: str) -> list[Json]:
    with closing(http.client.HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET", "/slots", headers={"Authorization": f"Bearer {key}"})
        return list(json.load(connection.getresponse()))


def _wait_for_quiet(address: str, key: str, announcement: IO[str], seconds: float) -> None:
    """Return once no request has run, and no client has touched the state file, for that long."""
    last, since = None, time.monotonic()
    while True:
        slots = _slots(address, key)
        activity = [slot.get("id_task") for slot in slots], os.fstat(announcement.fileno()).st_mtime_ns
        if activity != last or any(slot["is_processing"] for slot in slots):
            last, since = activity, time.monotonic()
        elif time.monotonic() - since >= seconds:
            return
        time.sleep(POLL_SECONDS)


if __name__ == "__main__":
    run(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), json.loads(sys.argv[4]))
