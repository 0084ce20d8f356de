"""The chat's front page: `python -m infer.fronts.chat.reference > docs/chat.md`."""

from infer.app.slash.table import COMMANDS
from infer.core.slash import SlashCommand
from infer.fronts.chat.panels import panel_commands

PAGE = """\
# The chat

```sh
infer chat        # full screen
infer chat -c     # go on with this folder's latest conversation
infer chat --web  # in a browser
infer repl        # line by line, as in a terminal that cannot show the full screen
```

![A turn in the chat: a failing test, an edit with its diff, and the answer](chat.png)

Enter sends, and typing while the model works steers it. Esc stops it, and Esc twice goes back to an earlier message. \
Shift+Tab changes the [mode](permissions.md). `@` attaches a file, `!` runs a command, and `?` shows the keys.

| Page | Covers |
|---|---|
| [Typing](chat-input.md) | Editing, completion, pastes, images, `!command` and history |
| [Keys](chat-keys.md) | Changing keys, approvals, the status bar and themes |
| [Pickers](chat-pickers.md) | Models, conversations, going back, tasks and the first run |
| [Panels](chat-panels.md) | `/diff` and `/explorer` |
| [Browser](browser.md) | `--web`, its tabs and its security |

## Slash commands

`/help` lists them, and `/help NAME` shows one's arguments. During a turn, `/mode`, `/hitl` and the panels and pickers \
work at once; the others wait for its end. `/think` or `/nothink` before a prompt switches thinking for that prompt.

{shared}

Only the full-screen chat has these:

{panels}

More come from [shortcuts](shortcuts.md) (`/git`, `/scm`, `/env`, `/init` and your own), [skills](skills.md), \
[MCP prompts](mcp.md), [plugins](plugins.md) and [`infer pair`](pair.md) (`/watch`, `/prepare`, `/reset`).

`python -m infer.fronts.chat.reference > docs/chat.md` writes this page."""


def page() -> str:
    return PAGE.format(shared=_table(COMMANDS), panels=_table(panel_commands(show=print)))


def _table(commands: list[SlashCommand]) -> str:
    return "\n".join(["| Command | What it does |", "|---|---|", *sorted(map(_row, commands))])


def _row(command: SlashCommand) -> str:
    name, *synonyms = command.names
    usage = f"/{name} {command.usage}".rstrip().replace("|", "\\|")
    also = f". Also {', '.join(f'`/{each}`' for each in synonyms)}" if synonyms else ""
    return f"| `{usage}` | {command.help}{also} |"


if __name__ == "__main__":
    print(page())
