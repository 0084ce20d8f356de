"""What `infer mcp` and `/mcp` do."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from infer.core.context import Context
from infer.core.errors import ToolError, UsageError
from infer.core.messages import Json
from infer.host.settings.layers import Settings
from infer.host.verbs import choose_verb
from infer.kits.mcp.editing import Options, add_entry, changed, edit_entry
from infer.kits.mcp.entries import Entry, own_file
from infer.kits.mcp.server import Server, Unreachable
from infer.kits.mcp.servers import Servers

LOGIN_SECONDS = 300
NONE = "None. `mcp add NAME URL` adds a server."
VERBS = {
    "list": "",
    "status": "[NAME]",
    "tools": "[NAME]",
    "add": "NAME [URL|COMMAND...]",
    "update": "NAME [URL|COMMAND...]",
    "remove": "NAME",
    "enable": "NAME",
    "disable": "NAME",
    "load": "[NAME]",
    "reload": "",
    "unload": "[NAME]",
    "login": "NAME",
    "logout": "NAME",
}

Rows = list[Json]


class Verbs:
    """Each verb is a method, which returns a sentence or the rows of a table."""

    def __init__(self, ctx: Context, settings: Settings, options: Options) -> None:
        self._ctx, self._settings, self._options = ctx, settings, options
        self._servers = ctx.use(Servers)

    def run(self, words: Sequence[str]) -> str | Rows:
        usages = {f"{verb} {usage}".strip(): verb for verb, usage in VERBS.items()}
        verb, rest = choose_verb("mcp", usages, words or ["list"])
        self._servers.forget_failures()
        method: Callable[..., str | Rows] = getattr(self, verb)
        return method(*rest)

    def list(self) -> Rows:
        return [self._row(server) for server in self._servers.all.values()]

    def status(self, name: str = "") -> Rows:
        chosen = self._chosen(name)
        for server in chosen:
            with suppress(Unreachable):
                server.connect()
        return [self._row(server) for server in (chosen if name else self._servers.all.values())]

    def tools(self, name: str = "") -> Rows:
        self.status(name)
        tools = (tool for server in self._chosen(name) if not server.failure for tool in server.tools())
        return [{"name": tool.name, "description": tool.description.strip().partition("\n")[0][:100]} for tool in tools]

    def add(self, name: str, *target: str) -> str:
        if name in self._servers.all:
            raise UsageError(f"There is already an MCP server {name}. Change it with `mcp update {name}`.")
        if name in VERBS or not name.replace("-", "").replace("_", "").isalnum():
            raise UsageError(f"{name} cannot name a server. Use letters, digits and dashes, and no verb of mcp.")
        fields = changed({}, target, self._options)
        if not Entry(name, fields).target:
            raise UsageError(f"Give a URL or a command, as in `mcp add {name} -- npx some-server`.")
        add_entry(self._settings, name, fields)
        self._servers.read_again()
        return f"Added {name} to {own_file(self._settings)}."

    def update(self, name: str, *target: str) -> str:
        if not (target or self._options):
            raise UsageError("Give a new URL or command, or an option such as --timeout 120.")
        return self._edit(name, "Updated", lambda fields: changed(fields, target, self._options))

    def remove(self, name: str) -> str:
        return self._edit(name, "Removed", lambda fields: None)

    def enable(self, name: str) -> str:
        done = self._edit(name, "Enabled", lambda fields: _switched(fields, on=True))
        self._servers.unloaded.discard(name)
        return done if self._servers.find(name).entry.is_enabled else f"{done} It stays off while mcp.enabled is false."

    def disable(self, name: str) -> str:
        done = self._edit(name, "Disabled", lambda fields: _switched(fields, on=False))
        self._servers.unloaded.add(name)
        return done

    def load(self, name: str = "") -> Rows:
        self._servers.read_again()
        if name:
            self._settings.override("mcp.use", [*self._settings["mcp.use"], *self._servers.checked(name)])
        for server in [self._servers.find(name)] if name else self._servers.all.values():
            self._servers.unloaded.discard(server.name)
            server.close()
        return self.status(name)

    def reload(self) -> Rows:
        self._servers.read_again()
        return self.status()

    def unload(self, name: str = "") -> str:
        chosen = self._chosen(name)
        for server in chosen:
            self._servers.unloaded.add(server.name)
            server.close()
        return f"Unloaded {', '.join(server.name for server in chosen) or 'nothing'}."

    def login(self, name: str) -> str:
        server = self._remote(name)
        connection = server.connection()
        from infer.kits.mcp.oauth import Browser

        try:
            with Browser(self._ctx) as browser:
                connection.auth, connection.patience = connection.login.provider(browser), LOGIN_SECONDS
                connection.ask(lambda client: client.list_tools(), self._ctx.cancel)
        except ToolError as error:
            raise ToolError(f"Could not log in to {name}: {error}") from None
        finally:
            server.close()
        return f"Logged in to {name}." if connection.login.exists else f"{name} asks for no login."

    def logout(self, name: str) -> str:
        server = self._remote(name)
        login = server.connection().login
        server.close()
        login.path.unlink(missing_ok=True)
        return f"Logged out of {name}." if login.exists else f"You are not logged in to {name}."

    def _remote(self, name: str) -> Server:
        server = self._servers.find(name)
        if not server.entry.url:
            raise UsageError(f"{name} runs on this machine and has no login. Give it keys in its `env`.")
        server.close()
        return server

    def _chosen(self, name: str) -> Sequence[Server]:
        return [self._servers.find(name)] if name else self._servers.switched_on()

    def _edit(self, name: str, done: str, edit: Callable[[Json], Json | None]) -> str:
        edit_entry(self._settings, self._servers.find(name).entry, edit)
        self._servers.read_again()
        return f"{done} {name}."

    def _row(self, server: Server) -> Json:
        idle = "idle" if server in self._servers.switched_on() else "off"
        names = server.saved.names
        return {
            "name": server.name,
            "status": "failed" if server.failure else "connected" if server.is_connected else idle,
            "tools": None if names is None else len(names),
            "target": server.entry.target,
            "source": str(server.entry.file or self._settings.source("mcp.servers")),
        }


def _switched(fields: Json, *, on: bool) -> Json:
    """In the spelling that the entry already has. Only entries of mcp.yaml have a name among their fields."""
    kept = {key: value for key, value in fields.items() if key != "disabled"}
    if fields.keys() & {"enabled", "name"}:
        return kept | {"enabled": on}
    return kept if on else kept | {"disabled": True}
