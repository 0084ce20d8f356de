"""A conversation at a glance. Any thread may look: it starts nothing, and reads each entry of the log once."""

from operator import add

from infer.core.context import Context
from infer.core.usage import Totals, totals
from infer.host.agents import a2a_agents
from infer.host.git import find_repository
from infer.host.meter import Meter
from infer.host.prompts import fill
from infer.host.sandbox.shell import Shell
from infer.host.settings.schema.chat import DEFAULT_THEME
from infer.host.terminal import harmless
from infer.host.terminal.tables import plain
from infer.host.text.wording import counted

BAR_CELLS = 5


class _Onlooker(Meter):
    """Takes from the agent's own meter what it could only learn by opening the kits."""

    def preamble(self) -> int:
        if meter := self._ctx.peek(Meter):
            self.learned, self._preamble = meter.learned, meter._preamble
        return self._preamble[1]


class Status:
    def __init__(self, ctx: Context, first_model: str = "") -> None:
        self.ctx = ctx
        self._first_model = first_model or ctx.model.name
        self._meter = _Onlooker(ctx)
        self._totals, self._counted = Totals(), 0

    def following(self, ctx: Context) -> "Status":
        """For the conversation that the chat is at now."""
        return self if ctx is self.ctx else Status(ctx, self._first_model)

    @property
    def fullness(self) -> float:
        used, window = self._meter.used(), self._meter.window
        return used / window if window else 0

    def indicators(self, theme: str = DEFAULT_THEME) -> dict[str, str]:
        """Those that have something to say, the most important first."""
        ctx, spent, kits = self.ctx, self._spent(), self.ctx.tools.kits.copy()
        limit, shell = ctx.settings["agent.max_tokens"], ctx.peek(Shell)
        jobs = list(shell.jobs.values()) if shell else []
        repository = find_repository(ctx.workspace)
        texts = {
            "model": ctx.model.name,
            "context_usage": self._context_bar(),
            "cost": spent.cost and spent.cost_text(ctx.settings["pricing.currency"]),
            "background_shells": _count(sum(job.state == "running" for job in jobs), "shell"),
            "a2a_tasks": "a2a" in kits and _tasks_at_work(ctx),
            "git_branch": repository and repository.branch(),
            "session_tokens": spent.requests and f"↑{short(spent.input)} ↓{short(spent.output)}",
            "mcp": any(name.startswith("mcp:") for name in kits) and _servers_connected(ctx),
            "a2a_agents": _count(sum(each["enabled"] for each in a2a_agents.listed(ctx.settings).values()), "agent"),
            "max_output": limit and f"max {short(limit)}",
            "tools": _count(sum(len(kit.tools) for kit in kits.values()), "tool"),
            "theme": theme != DEFAULT_THEME and theme,
        }
        return {name: plain(text) for name, text in texts.items() if text}

    def line(self, state: str = "") -> str:
        """The `status_line` setting, filled in. Braces that hold no placeholder stay as they are."""
        used, window, model = short(self._meter.used()), self._meter.window, self.ctx.model.name
        most = short(window) if window else "?"
        fields = {
            "app": "infer",
            "context": f"{used}/{most}",
            "context_used": used,
            "context_max": most,
            "model": model,
            "model_changed": f"[{model}]" * (model != self._first_model),
            "state": state,
            "state_badge": state and f"[{state}]",
        }
        return harmless(fill(self.ctx.settings["status_line"], fields))

    def _spent(self) -> Totals:
        new = self.ctx.log.entries[self._counted :]
        self._counted += len(new)
        self._totals = Totals(*map(add, self._totals, totals(new)))
        return self._totals

    def _context_bar(self) -> str:
        if not self.ctx.log.context:
            return ""
        if not (share := self.fullness):
            return f"{short(self._meter.used())} context"
        return f"{('▰' * round(BAR_CELLS * min(share, 1))).ljust(BAR_CELLS, '▱')} {share:.0%}"


def short(number: int) -> str:
    """Such as 950, 1.2k, 37k or 1M."""
    scaled, unit = (number / 1e6, "M") if number >= 999_500 else (number / 1e3, "k") if number > 999 else (number, "")
    return f"{round(scaled, 1 if scaled < 10 else 0):g}{unit}"


def _tasks_at_work(ctx: Context) -> str:
    from infer.kits.a2a.tasks import Tasks

    tasks = ctx.peek(Tasks)
    return _count(tasks.at_work, "A2A task") if tasks else ""


def _servers_connected(ctx: Context) -> str:
    from infer.kits.mcp.servers import Servers

    servers = mcp.in_toolbox if (mcp := ctx.peek(Servers)) else []
    return f"MCP {sum(server.is_connected for server in servers)}/{len(servers)}" if servers else ""


def _count(number: int, noun: str) -> str:
    return counted(number, noun) if number else ""
