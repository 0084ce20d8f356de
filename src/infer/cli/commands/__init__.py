"""Every command. Each is a module of this package with `run(arguments, settings)`.

It may have `FLAGS` of its own, and `VERBS`, the usages of what may follow its name. Help and Tab read both.
"""

from importlib import import_module
from types import ModuleType

COMMANDS = {
    "agent": "Work on a coding task, unattended",
    "chat": "Chat, on the whole screen",
    "repl": "Chat, line by line",
    "pair": "Chat beside you in tmux, seeing your panes",
    "mail": "Print a digest of your unread mail",
    "news": "Digest your news sources, browse a category or search them",
    "batch": "Run a prompt over each line, record or row of a file",
    "acp": "Serve an editor: Zed, JetBrains or Neovim",
    "daemon": "Serve Telegram, WhatsApp, schedules and queued batches",
    "channels-manager": "The same as daemon",
    "schedules": "List, add, run and remove prompts that run at set times",
    "init": "Set up a project's .infer folder",
    "config": "Read and change settings",
    "keybindings": "List and change the chat's keys",
    "trust": "Let this project's settings apply",
    "status": "Check the model, the sandbox and the settings",
    "models": "List the models at hand, with context sizes and prices",
    "claude-code": "Sign in to your Claude subscription, or test it",
    "cost": "Show spending by day and model",
    "tools": "List the tools, run one, or check a command against the rules",
    "agents": "List, add and change the A2A agents",
    "mcp": "List, add, check and log in to MCP servers",
    "skills": "List, check, install and remove skills",
    "prompts": "List the prompts, or export them for editing",
    "debug": "Show the system prompt, or the size of the first request",
    "conversations": "List, search, show, rename, fork, rewind and delete conversations",
    "conversation-title": "Have the model write titles for conversations",
    "migrate": "Bring the conversation store to the latest format",
    "import": "Bring in settings and conversations from TmuxAI, ai-webfetch, cliagent or inference-gateway",
    "export": "Write a conversation as Markdown",
    "undo": "Restore the files that the latest turn changed",
    "desktop": "Stop an agent that is using your mouse and keyboard",
    "env": "Write a .env.example with the providers' keys",
    "shell-init": "Print tab completion, and a key that writes commands, for bash, zsh or fish",
    "version": "Print the version",
}


def module_of(command: str) -> ModuleType:
    """The empty name is the pipe's."""
    return import_module(f"{__name__}.{command.replace('-', '_') or 'pipe'}")
