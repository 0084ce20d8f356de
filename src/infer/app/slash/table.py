"""Every built-in slash command. A row names a function of this package, which is imported when it is typed."""

from importlib import import_module

from infer.core.slash import SlashCommand


def _row(names: str, usage: str, function: str, help_text: str) -> SlashCommand:
    module, _, name = f"infer.app.slash.{function}".rpartition(".")
    return SlashCommand(
        tuple(names.split()), usage, help_text, lambda chat, text: getattr(import_module(module), name)(chat, text)
    )


COMMANDS = [
    _row("help", "[COMMAND]", "basics.show_help", "List the commands"),
    _row("exit quit q", "", "basics.leave", "End the chat"),
    _row("model", "[NAME [PROMPT]]", "model.model", "Show or change the model, or ask another one once"),
    _row("models", "[WORDS]", "model.models", "List the models at hand"),
    _row("system", "[TEXT]", "model.system", "Show or replace the system prompt"),
    _row("tools", "", "basics.tools", "List the tools"),
    _row("config", "[KEY | set KEY VALUE]", "basics.config", "Show settings, or change one for this conversation"),
    _row("mode", "[plan|standard|auto|yolo]", "basics.mode", "Show or change what needs approval"),
    _row("hitl", "[on|off]", "basics.hitl", "Ask before changes (standard mode), or do not (auto mode)"),
    _row("context", "", "context.context", "Show what the model sees, and how full its window is"),
    _row("compact compress squash", "[FOCUS]", "context.compact", "Summarise the conversation so far"),
    _row("todos", "", "work.todos", "Show the to-do list"),
    _row("shells", "[kill ID]", "work.shells", "List the background commands, or stop one"),
    _row("cost", "", "context.cost", "Show tokens and money, by model"),
]
