"""How `claude` is run."""

import json
import subprocess
from pathlib import Path

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.core.model import Request
from infer.models.endpoint import Endpoint
from infer.models.subscriptions.program import empty_folder, find_program

SERVER = "infer"
SIGNED_OUT = "Claude Code is not signed in. Run `infer claude-code setup`."
STATUS_SECONDS = 30
STREAMS = "--print --verbose --input-format stream-json --output-format stream-json --include-partial-messages"
NOTHING_OF_ITS_OWN = [
    *("--tools", "", "--setting-sources", "", "--permission-mode", "dontAsk"),
    *("--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence", "--no-chrome"),
]
SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in any text would read that file, past every rule
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
    "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",  # a call waits for as long as its approval does
    "DISABLE_COMPACT": "1",
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "1000000",
}


def program(settings: Settings) -> str:
    return find_program(settings, "claude_code.cli_path", "@anthropic-ai/claude-code")


def environment(settings: Settings) -> dict[str, str]:
    """Given the key, `claude` would bill that instead of the subscription."""
    return {name: value for name, value in settings.env.items() if name != "ANTHROPIC_API_KEY"}


def start(
    settings: Settings, endpoint: Endpoint, request: Request, system: Path, server: Json
) -> subprocess.Popen[bytes]:
    command = [program(settings), *STREAMS.split(), *NOTHING_OF_ITS_OWN, f"--model={endpoint.model}"]
    command += ["--system-prompt-file", str(system), "--allowedTools", f"mcp__{SERVER}"]
    command += ["--mcp-config", json.dumps({"mcpServers": {SERVER: server}})]
    if request.thinking in ("low", "medium", "high"):
        command += ["--effort", request.thinking]
    longest = request.max_tokens or endpoint.options.get("max_tokens") or settings["claude_code.max_output_tokens"]
    limits = {
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS": longest or settings["agent.max_tokens"],
        "CLAUDE_CODE_MAX_RETRIES": max(settings["client.retry.max_attempts"] - 1, 0),
        "MAX_THINKING_TOKENS": 0 if request.thinking == "off" else settings["claude_code.thinking_budget"],
    }
    env = environment(settings) | SWITCHES | {name: str(value) for name, value in limits.items() if value is not None}
    pipe, folder = subprocess.PIPE, empty_folder(settings)
    try:
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, cwd=folder, env=env, start_new_session=True
        )
    except OSError as error:
        raise InferError(f"{command[0]} cannot be run: {error.strerror}. Install it again.") from None


def check(settings: Settings, endpoint: Endpoint) -> str:
    command = [program(settings), "auth", "status", "--json"]
    folder, env = empty_folder(settings), environment(settings)
    try:
        done = subprocess.run(command, input=b"", capture_output=True, cwd=folder, env=env, timeout=STATUS_SECONDS)
        status = json.loads(done.stdout)
        is_signed_in = status["loggedIn"]
    except (OSError, ValueError, LookupError, TypeError, subprocess.TimeoutExpired):
        raise InferError(f"{command[0]} does not say whether it is signed in. Run `claude update`.") from None
    if not is_signed_in:
        raise InferError(SIGNED_OUT)
    return f"{command[0]} is signed in ({status.get('authMethod')})"
