"""The servers of one conversation, and which of them are on."""

from infer.core.context import Context
from infer.core.errors import UsageError
from infer.core.kits import Kit
from infer.core.log import Log
from infer.host.users import is_kept_out
from infer.kits.mcp.entries import read_entries
from infer.kits.mcp.server import KIT_PREFIX, Server


class Servers:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._offers = False  # a subagent does not: it has its parent's kits, and never more
        self._named_only = False
        self._reported: set[str] = set()
        self._known: dict[str, Server] = {}
        self._is_read = False
        self.unloaded: set[str] = set()
        overrides = ctx.user.details.get("mcp")
        self._overrides: dict[str, bool] = overrides if isinstance(overrides, dict) else {}

    @property
    def all(self) -> dict[str, Server]:
        """The files are read when they are first needed."""
        if not self._is_read:
            self._read()
        return self._known

    @property
    def in_toolbox(self) -> list[Server]:
        """Those that the model is offered. Any thread may ask: it reads nothing."""
        return [server for server in self._known.values() if server.kit_name in self._ctx.tools.kits]

    def find(self, name: str) -> Server:
        if self._overrides.get(name) is False:
            raise UsageError(f"The MCP server {name} is off for {self._ctx.user.name}, under `mcp` in users.yaml.")
        if name not in self.all:
            remedy = f"Servers: {', '.join(self.all)}." if self.all else "Add one with `infer mcp add`."
            raise UsageError(f"There is no MCP server {name}. {remedy}")
        return self.all[name]

    def checked(self, *lists: str) -> list[str]:
        """The names in comma-separated lists."""
        return [self.find(name.strip()).name for names in lists for name in names.split(",") if name.strip()]

    def switched_on(self) -> list[Server]:
        named = self._named()
        if self._named_only and not named:
            return []
        return [
            server
            for name, server in self.all.items()
            if name not in self.unloaded
            and (name in named or (not self._named_only and self._overrides.get(name, server.entry.is_enabled)))
        ]

    def offer(self, *, named_only: bool) -> list[Kit]:
        self._offers, self._named_only = True, named_only
        self.checked(*self._ctx.settings["mcp.use"])
        return list(self._kits().values())

    def withdraw(self) -> None:
        """Leave the toolbox as it is from now on."""
        self._offers = False

    def update_kits(self) -> bool:
        """Bring the toolbox up to date. A server that has left it is closed. Returns whether it changed."""
        if not (self._offers and self._ctx.settings["tools.enabled"]):
            return False
        toolbox = self._ctx.tools
        before, had = toolbox.kits, self.in_toolbox
        toolbox.kits = {name: kit for name, kit in before.items() if not name.startswith(KIT_PREFIX)} | self._kits()
        for server in had:
            if server.kit_name not in toolbox.kits:
                server.close()
        return toolbox.kits != before

    def read_again(self) -> None:
        self._read()
        settings = self._ctx.settings
        settings.override("mcp.use", [name for name in settings["mcp.use"] if name in self.all])
        self.forget_failures()

    def forget_failures(self) -> None:
        for server in self._known.values():
            server.failure = ""

    def close(self) -> None:
        for server in self._known.values():
            server.close()

    def _read(self) -> None:
        """Without those that users.yaml keeps from this user. A server whose entry has not changed stays connected."""
        configured = () if is_kept_out(self._ctx.settings) else read_entries(self._ctx)
        servers = {
            entry.name: Server(self._ctx, entry) for entry in configured if self._overrides.get(entry.name) is not False
        }
        for name, old in self._known.items():
            if name in servers and vars(servers[name].entry) == vars(old.entry):
                servers[name] = old
            else:
                old.close()
        self._known, self._is_read = servers, True

    def _kits(self) -> dict[str, Kit]:
        named = self._named()
        for name in sorted(named - self._reported):
            if name not in self.all:
                self._reported.add(name)
                self._ctx.notify(f"There is no MCP server {name}. See `infer mcp list`.")
        kits = (server.kit(resident=server.name in named) for server in self.switched_on())
        return {kit.name: kit for kit in kits}

    def _named(self) -> set[str]:
        lists = [*self._ctx.settings["mcp.use"], *servers_named_in(self._ctx.log)]
        return {name.strip() for names in lists for name in names.split(",")} - {""}


def servers_named_in(log: Log) -> list[str]:
    """Those that the user named, and those of the skills that are still loaded."""
    by_user: list[str] = []
    by_skill: dict[str, list[str]] = {}
    for entry in log.live:
        if isinstance(entry.get("mcp"), list):
            by_user += map(str, entry["mcp"])
        by_skill |= entry.get("skill_servers", {})
        for skill in entry.get("unloads", ()):
            by_skill.pop(skill, None)
    return [name for names in (by_user, *by_skill.values()) for name in names]
