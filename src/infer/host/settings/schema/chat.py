"""The chat: its looks, its keys, and serving it to a browser."""

from infer.host.settings.schema.setting import Setting

INDICATORS = {
    "model": "the model's name",
    "theme": "the theme's name, unless it is the default",
    "max_output": "the limit on a reply's tokens",
    "a2a_agents": "how many A2A agents are enabled",
    "tools": "how many tools there are",
    "background_shells": "how many commands run in the background",
    "a2a_tasks": "how many A2A tasks are at work",
    "mcp": "how many MCP servers are connected",
    "context_usage": "how full the model's window is",
    "session_tokens": "the conversation's tokens in and out",
    "cost": "the conversation's cost",
    "git_branch": "the git branch",
}
DEFAULT_THEME = "tokyo-night"
BAR, BINDING = "chat.status_bar", "keybindings.bindings.*"

SETTINGS = [
    Setting("chat.theme", str, DEFAULT_THEME, "The chat's colours. `/theme` lists the themes.", harmless=True),
    Setting(f"{BAR}.enabled", bool, True, "Whether the status bar shows more than the mode.", harmless=True),
    *(
        Setting(f"{BAR}.indicators.{name}", bool, name != "max_output", f"Show {what}.", harmless=True)
        for name, what in INDICATORS.items()
    ),
    Setting("status_line", str, "", "Your own status bar and repl prompt, such as `{model} ({context}) > `."),
    *(
        Setting(key, kind, default, doc, aliases=(f"chat.{key}",))
        for key, kind, default, doc in (
            ("keybindings.enabled", bool, True, "Whether your own keys apply."),
            (f"{BINDING}.keys", list, None, "The keys of an action. `infer keybindings list` names the actions."),
            (f"{BINDING}.enabled", bool, True, "Whether the action has keys at all."),
            (f"{BINDING}.description", str, "", "A note for yourself."),
            (f"{BINDING}.category", str, "", "A note for yourself."),
        )
    ),
    Setting("web.enabled", bool, False, "Whether `infer chat` serves the chat to a browser."),
    Setting("web.host", str, "localhost", "The address to listen on. Any but loopback is open to others, unencrypted."),
    Setting("web.port", int, 3000, "The port to listen on. 0: any free one."),
    Setting("web.session_inactivity_mins", float, 5, "When a chat with no browser and no work is ended. 0: never."),
    Setting("web.max_tabs", int, 16, "The most chats at one time."),
]
