"""Models that are reached through their vendor's own program."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("claude_code.enabled", bool, False, "A bare model name, or none, means a model of your own `claude`."),
    Setting("claude_code.cli_path", str, "claude", "The program: a name on PATH, or a path."),
    Setting("claude_code.timeout", float, 600, "Seconds of silence after which `claude` is given up on."),
    Setting("claude_code.max_output_tokens", int, None, "The longest reply. Default: its own choice."),
    Setting("claude_code.thinking_budget", int, None, "Tokens for reasoning; 0 is none. Default: its own choice."),
    Setting("copilot.cli_path", str, "copilot", "GitHub Copilot's program: a name on PATH, or a path."),
    Setting("copilot.timeout", float, 600, "Seconds of silence after which `copilot` is given up on."),
]
