"""Carrying settings, models and MCP servers."""

from urllib.parse import urlsplit

from infer.app.importing.move import Move
from infer.core.messages import Json
from infer.host.secrets.recognise import is_key, url_secrets
from infer.host.settings import keys, values
from infer.host.settings.editing import write_setting
from infer.host.settings.entries import entries, read_settings
from infer.host.settings.keys import Key
from infer.host.settings.places import SettingsFile, file_for, user_files
from infer.kits.mcp.entries import WRAPPER, Entry, own_file, servers_in
from infer.models.choose import configured_name
from infer.models.providers import ALIASES, PROVIDERS


def carry_settings(move: Move, given: Json) -> None:
    """Each by itself, under any spelling that infer knows."""
    for key, value in _known(move, (), given).items():
        _carry_together(move, key, {key: value})


def carry_section(move: Move, section: Key, given: Json, note: str = "") -> bool:
    """All or none, so that one side's key is never sent to the other's URL."""
    known = _known(move, section, given)
    return bool(known) and _carry_together(move, section, known, note)


def carry_models(move: Move, models: dict[str, Json], default: str) -> None:
    usable = [name for name, fields in models.items() if _carry_model(move, name, fields)]
    if not usable:
        return
    if default and default not in usable:
        move.leave("the default model", f"{default} is not among the models that were carried")
    chosen, current = default if default in usable else usable[0], configured_name(move.own)
    if current not in ("", chosen) and not move.own["agent.model"]:
        # Their default is the first by name, which a new model could displace.
        _carry_together(move, ("agent", "model"), {("agent", "model"): current}, f"your default stays {current}")
    else:
        carry_settings(move, {"agent.model": chosen})


def carry_server(move: Move, name: str, fields: Json) -> None:
    path, entry = own_file(move.own), Entry(name, fields)
    wrapper, servers = servers_in(path) if path.exists() else ((WRAPPER,), {})
    ours = {server["name"]: server for server in move.own["mcp.servers"]} | servers

    def write() -> None:
        write_setting(move.own, SettingsFile(path), (*wrapper, name), fields)
        path.chmod(0o600)

    if move.carry(f"MCP server {name}", fields, ours.get(name), write):
        variables = [f"{variable}={value}" for variable, value in (fields.get("env") or {}).items()]
        if entry.url:
            move.grants.append(f"connect to {host_of(move, entry.url)}, as the MCP server {name}")
        if program := entry.words("oci", "command", "args"):
            move.grants.append(f"run `{_without_secrets(variables + program)}`, as the MCP server {name}")


def expanded(move: Move, text: str) -> str:
    return str(values.expand(text, lambda name, default: move.own.env.get(name) or default or ""))


def host_of(move: Move, url: str) -> str:
    return urlsplit(expanded(move, url)).netloc.rpartition("@")[2]


def _carry_model(move: Move, name: str, fields: Json) -> bool:
    """Whether the user has a model of that name afterwards."""
    provider = ALIASES.get(spelled := fields["provider"].strip().lower(), spelled)
    if provider not in (*PROVIDERS, "github-copilot"):
        move.leave(f"models.{name}", f"infer has no provider {provider}")
        return False
    host = host_of(move, fields.get("base_url") or fields.get("api_base") or "")
    place = f"{provider} at {host}" if host else provider
    if is_added := carry_section(move, ("models", name), fields | {"provider": provider}, place):
        move.grants.append(f"send your prompts to {place}, as the model {name}")
    return is_added or name in move.own["models"]


def _known(move: Move, section: Key, given: Json) -> dict[Key, object]:
    known = {}
    for _, key, value, is_known in entries(given, section):
        if value in (None, "", [], {}):
            continue
        if is_known:
            known[key] = value
        else:
            move.leave(".".join(key))
    return known


def _carry_together(move: Move, section: Key, theirs: dict[Key, object], note: str = "") -> bool:
    for key, value in theirs.items():
        try:
            if "${" not in str(value):
                values.convert(keys.row_of(key), value)
        except ValueError as error:
            move.leave(".".join(section), f"{key[-1]} {error}")
            return False

    def write() -> None:
        for key, value in theirs.items():
            write_setting(move.own, file_for(key, move.folder), key, value)

    written = (pair for file in user_files(move.own.home) for pair in read_settings(move.own.home, *file)[0].items())
    ours = {key: value for key, value in written if key[: len(section)] == section}
    return move.carry(".".join(section), theirs, {key: ours.get(key) for key in theirs} if ours else None, write, note)


def _without_secrets(words: list[str]) -> str:
    shown = []
    for before, word in zip(["", *words], words, strict=False):
        name, equals, value = word.partition("=")
        if not equals:
            name, value = before * before.startswith("-"), word
        for secret in [value] if value and is_key(name, value) else url_secrets(word):
            word = word.replace(secret, values.MASK)
        shown.append(word)
    return " ".join(shown)
