"""Commands that show the work in hand."""

from infer.app.chat import Chat
from infer.core.errors import UsageError
from infer.core.todos import checklist, todos_of
from infer.kits.jobs import kill_shell, list_shells


def todos(chat: Chat, text: str) -> str:
    return checklist(todos_of(chat.ctx.log)) or "The to-do list is empty."


def shells(chat: Chat, text: str) -> str:
    match text.split():
        case []:
            return list_shells.run(chat.ctx, {}).text
        case ["kill", name]:
            return kill_shell.run(chat.ctx, {"shell_id": name}).text
    raise UsageError("Usage: /shells [kill ID]")
