"""The least that can be called an agent: a loop with one tool, bash. It is the baseline."""

import json
import os
import subprocess
import sys
from urllib.request import Request, urlopen

SYSTEM = "You are a coding agent. Do the user's task in the current folder, by running commands with the bash tool."
PARAMETERS = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
BASH = {
    "type": "function",
    "function": {"name": "bash", "description": "Run a bash command.", "parameters": PARAMETERS},
}


def ask(messages):
    body = json.dumps({"model": os.environ["MODEL"], "messages": messages, "tools": [BASH]}).encode()
    url = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"
    with urlopen(Request(url, body, {"Content-Type": "application/json"})) as response:
        return json.load(response)["choices"][0]["message"]


def run(call):
    try:
        command = json.loads(call["function"]["arguments"])["command"]
    except (ValueError, LookupError) as error:
        return f"Bad arguments: {error!r}"
    done = subprocess.run(["timeout", "30", "bash", "-c", command], capture_output=True, text=True, errors="replace")
    return f"{(done.stdout + done.stderr)[-4000:]}\nExit status {done.returncode}"


messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": sys.argv[1]}]
while (reply := ask(messages)).get("tool_calls"):
    messages.append(reply)
    messages += [{"role": "tool", "tool_call_id": call["id"], "content": run(call)} for call in reply["tool_calls"]]
print(reply["content"])
