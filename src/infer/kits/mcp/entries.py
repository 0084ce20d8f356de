"""Servers as users write them down, in every form that other programs use."""

import os
from collections.abc import Iterator
from pathlib import Path

from infer.core.context import Context, Settings
from infer.core.errors import InferError
from infer.core.messages import Json
from infer.host.files.documents import read_mapping

WRAPPER = "mcpServers"
SPELLINGS = {"timeout_seconds": "timeout", "includeTools": "include_tools", "excludeTools": "exclude_tools"}


class Entry:
    def __init__(self, name: str, fields: Json, file: Path | None = None) -> None:
        self.name = name
        self.fields = {SPELLINGS.get(key, key): value for key, value in fields.items() if value is not None}
        self.file = file  # None for one under the setting `mcp.servers`
        self.is_enabled = bool(self.fields.pop("enabled", True)) & (not self.fields.pop("disabled", False))

    def words(self, *keys: str) -> list[str]:
        """The fields of those names, each a word or a list, as one list."""
        values = (self.fields.get(key) or [] for key in keys)
        return [str(word) for value in values for word in (value if isinstance(value, list) else [value])]

    @property
    def url(self) -> str:
        """Empty for a server that speaks on its standard streams."""
        field = self.fields.get
        port = field("port") or next((each.split(":")[-2:][0] for each in self.words("ports")), "")
        host = field("host") or "localhost"
        if field("url") or (not port and host == "localhost"):
            return str(field("url") or "")
        return f"{field('scheme') or 'http'}://{host}{f':{port}' if port else ''}{field('path') or '/mcp'}"

    @property
    def target(self) -> str:
        return " ".join(self.words("oci")) or self.url or " ".join(self.words("command", "args"))


def own_file(settings: Settings) -> Path:
    return settings.path("mcp.config") if settings["mcp.config"] else settings.home / ".infer/mcp.json"


def read_entries(ctx: Context) -> Iterator[Entry]:
    """Weakest first. A file that cannot be read costs a notice."""
    settings = ctx.settings
    for fields in settings["mcp.servers"]:
        if fields.get("name"):
            yield Entry(fields["name"], fields | {"disabled": not settings["mcp.enabled"]})
    for file in _files(settings):
        try:
            yield from (Entry(name, fields, file) for name, fields in servers_in(file)[1].items())
        except InferError as error:
            ctx.notify(str(error))


def _files(settings: Settings) -> list[Path]:
    """A file that the user named beats the project's, and is missed if it is not there."""
    project = [settings.trusted_project / ".mcp.json"] if settings.trusted_project else []
    if settings["mcp.config"]:
        return [*filter(os.path.isfile, project), own_file(settings)]
    return list(filter(os.path.isfile, [own_file(settings), *project]))


def servers_in(file: Path) -> tuple[tuple[str, ...], dict[str, Json]]:
    """The keys that lead to a file's servers, and the servers."""
    data = {key: value for key, value in read_mapping(file).items() if key != "$schema"}
    is_flat = data and WRAPPER not in data
    servers = data if is_flat else data.get(WRAPPER) or {}
    if not isinstance(servers, dict) or not all(isinstance(fields, dict) for fields in servers.values()):
        raise InferError(f'{file} must look like {{"{WRAPPER}": {{"NAME": {{"command": "..."}}}}}}. Correct the file.')
    return () if is_flat else (WRAPPER,), servers
