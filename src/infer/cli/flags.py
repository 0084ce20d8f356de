"""The flags that every command takes."""

from infer.cli.arguments import Flag

SHARED_FLAGS = [
    Flag("-m --model", "A name under `models`, a provider/model id, or `local`", "MODEL", "agent.model"),
    Flag("-u --url", "A Chat Completions endpoint", "URL", "url"),
    Flag("-k --api-key", "Its key", "KEY", "api_key"),
    Flag("-s --system", "Replace the system prompt", "TEXT", "prompts.agent.system_prompt"),
    Flag("-r --role", "Take the system prompt from ~/.config/infer/roles/NAME.md", "NAME", "agent.role"),
    Flag("-f --file --files", "Put a file before the prompt; may be repeated", "FILE", repeat=True),
    Flag("-i --image", "Attach an image; may be repeated", "FILE", repeat=True),
    Flag("-j --json", "Answer in JSON, shaped like an example or a schema file", "[SHAPE]"),
    Flag("-n --max-steps", "The most steps for one prompt", "N", "agent.max_turns"),
    Flag("-S --session", "Keep the conversation in this JSONL file", "FILE", "session"),
    Flag("-c --continue", "Continue the latest conversation in this folder"),
    Flag("--no-save", "Do not save the conversation", setting="storage.enabled", switch_to=False),
    Flag("--stream", "Print the answer as it arrives"),
    Flag("--no-stdin", "Do not read stdin"),
    Flag("--allow", "Let commands such as 'gh *' leave the sandbox", "PATTERN", "sandbox.allow", repeat=True),
    Flag("--allow-network", "Let commands reach the network", setting="sandbox.network"),
    Flag("--no-network", "Keep commands off the network", setting="sandbox.network", switch_to=False),
    Flag("--pass-env", "Give commands a variable that looks like a key", "NAME", "sandbox.pass_env", repeat=True),
    Flag("--no-sandbox", "Run commands unconfined", setting="sandbox.enabled", switch_to=False),
    Flag("--user", "Act for this person in users.yaml", "NAME", "user"),
    Flag("--config", "Read this settings file too", "FILE", "config"),
    Flag("--userspace", "Write to your own settings, not the project's"),
    Flag("--format", "Print a listing as text or json", "FORMAT"),
    Flag("-v --verbose", "Show tool calls, token counts and tracebacks"),
    Flag("-V --version", "Print the version"),
    Flag("-h --help", "Print this help, or a command's"),
]
