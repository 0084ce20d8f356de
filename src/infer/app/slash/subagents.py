"""/subagents"""

from infer.app.chat import Chat
from infer.app.conversation.frames import unframed
from infer.core.errors import UsageError
from infer.core.usage import totals
from infer.host.agents.subagents import definitions
from infer.host.terminal.tables import table

USAGE = "Usage: /subagents [read ID | message ID TEXT | approve ID | reject ID | close ID]"
SCREENFUL = 40


def subagents(chat: Chat, text: str) -> str:
    if not text:
        return _overview(chat)
    verb, id_, message = (*text.split(maxsplit=2), "", "")[:3]
    if not (subagent := chat.ctx.subagents.started.get(id_)):
        raise UsageError(f"There is no subagent {id_}. /subagents lists them." if id_ else USAGE)
    match verb:
        case "read":
            return unframed(subagent.report(activity=SCREENFUL).text)
        case "message" if message:
            subagent.send(message)
            return "Sent."
        case "approve":
            return "Approved." if subagent.ask_user() else "Not approved."
        case "reject":
            subagent.reject()
            return "Rejected."
        case "close":
            subagent.close()
            return "Closed."
    raise UsageError(USAGE)


def _overview(chat: Chat) -> str:
    currency = chat.ctx.settings["pricing.currency"]
    defined = [
        {"agent": each.id, "model": each.model, "description": each.description[:80]}
        for each in chat.ctx.use(definitions).values()
    ]
    started = [
        {
            "id": each.id,
            "label": each.task.label,
            "state": each.state,
            "cost": totals(each.conversation.log.entries).cost_text(currency),
        }
        for each in chat.agent.subagents.started.values()
    ]
    tables = "\n\n".join(table(rows) for rows in (defined, started) if rows)
    return tables or "No subagent is defined or has been started. Define one in ~/.infer/agents/NAME.md."
