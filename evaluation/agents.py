"""An agent is a command that takes the request as its last argument, and finds its model as told here."""

import json
import shlex
import sys
from pathlib import Path

COMMANDS = {
    "infer": shlex.join([sys.executable, "-m", "infer", "agent", "--"]),
    "pi": "pi --provider meter --model {model} -p",
    "bare": shlex.join([sys.executable, str(Path(__file__).with_name("bare.py"))]),
}
CONTEXT_SIZE = 16384


def run_agent(command, prompt, room, meter):
    url, name = meter.url, meter.model.name
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "none"}
    provider["models"] = [{"id": name, "contextWindow": CONTEXT_SIZE}]
    room.write(room.home / ".pi/agent/models.json", json.dumps({"providers": {"meter": provider}}))
    env = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "MODEL": name, "INFER_URL": url, "INFER_MODEL": name}
    env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
    words = [word.replace("{url}", url).replace("{model}", name) for word in shlex.split(command)]
    return room.run([*words, prompt], meter.allowance.seconds, env)
