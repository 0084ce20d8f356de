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
    _row("mcp", "[VERB [NAME] | NAMES [PROMPT]]", "mcp.mcp", "List, change or switch on MCP servers"),
    _row("config", "[KEY | set KEY VALUE]", "basics.config", "Show settings, or change one for this conversation"),
    _row("mode", "[plan|standard|auto|yolo]", "basics.mode", "Show or change what needs approval"),
    _row("hitl", "[on|off]", "basics.hitl", "Ask before changes (standard mode), or do not (auto mode)"),
    _row("info", "", "info.info", "Show the model, the folder, the context and the cost"),
    _row("context", "", "context.context", "Show what the model sees, and how full its window is"),
    _row("compact compress squash", "[FOCUS]", "context.compact", "Summarise the conversation so far"),
    _row("todos", "", "work.todos", "Show the to-do list"),
    _row("shells", "[kill ID]", "work.shells", "List the background commands, or stop one"),
    _row("subagents", "[VERB ID]", "subagents.subagents", "List, read, message, approve, reject or close subagents"),
    _row("agents", "[VERB NAME [URL]]", "agents.agents", "List A2A agents; show, add, remove, enable or disable one"),
    _row("websearch", "[-f N] QUERY", "web.websearch", "Search the web, and fetch the first N results"),
    _row("webfetch", "URL", "web.webfetch", "Add a web page to the conversation"),
    _row("mail", "[HOURS]", "mail.mail", "Show a digest of your unread mail"),
    _row("news", "[CATEGORY | SUBJECT]", "news.news", "Digest your news sources, browse a category or search them"),
    _row("memory", "[VERB ...]", "memory.memory", "List, search, show, add, forget or reindex memories"),
    _row("skills skill", "[VERB NAME | NAMES PROMPT]", "skills.skills", "List, load, unload and install skills"),
    _row("kb", "[load NAMES | unload NAMES]", "knowledge.kb", "List, load and unload knowledge bases"),
    _row("schedules", "[VERB ID]", "schedules.schedules", "List, show, remove, enable or disable your schedules"),
    _row("voice", "[SECONDS]", "voice.voice", "Dictate into the input"),
    _row("init-github-action", "", "github.init_action", "Write a workflow that turns issues into pull requests"),
    _row("release-notes", "[VERSION]", "github.release_notes", "Show what changed in a release of infer"),
    _row("cost", "", "context.cost", "Show tokens and money, by model"),
    _row("new", "[TITLE]", "conversations.new", "Begin a new conversation"),
    _row("clear", "", "conversations.clear", "Begin afresh; this conversation stays saved"),
    _row(
        "conversations session sessions resume",
        "[ID | new | switch ID | delete ID | rename ID TITLE]",
        "conversations.conversations",
        "List saved conversations, or go to one",
    ),
    _row("rename", "[TITLE]", "conversations.rename", "Show or change this conversation's title"),
    _row("fork", "[N]", "conversations.fork", "Go on in a copy, whole or from before your Nth message"),
    _row("history", "[PAGE]", "conversations.history", "Show the messages so far"),
    _row("undo", "[redo|list|skip] [--force]", "undo.undo", "Restore the files that the latest turn changed"),
    _row("rewind", "[N [files] | undo]", "conversations.rewind", "Go back to before one of your messages"),
    _row("export", "[FILE]", "conversations.export", "Write this conversation as Markdown"),
    _row("copy", "[text|markdown|json]", "conversations.copy", "Copy this conversation to the clipboard"),
]
