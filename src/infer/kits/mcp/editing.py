"""Changing a server's entry in the file that holds it."""

from collections.abc import Callable, Sequence

from infer.core.errors import UsageError
from infer.core.messages import Json
from infer.host.files.documents import read_mapping
from infer.host.settings.editing import write_setting
from infer.host.settings.entries import entries
from infer.host.settings.layers import Settings
from infer.host.settings.places import SettingsFile, user_files
from infer.kits.mcp.entries import SPELLINGS, WRAPPER, Entry, own_file, servers_in

SERVERS = ("mcp", "servers")
OPTIONS = {  # of `add` and `update`: what the value is called, and the help
    "type": ("TYPE", "stdio, sse or http"),
    "oci": ("IMAGE", "Run this image with docker"),
    "port": ("PORT", "The port on which the image serves HTTP"),
    "header": ("'NAME: VALUE'", "Send this header; may be repeated"),
    "env": ("NAME=VALUE", "Give the server this variable; may be repeated"),
    "description": ("TEXT", "What the model is told of the server"),
    "timeout": ("SECONDS", "The longest that one call may take"),
    "include": ("TOOLS", "Offer only these tools, separated by commas"),
    "exclude": ("TOOLS", "Leave these tools out"),
}

Options = dict[str, list[str]]


def changed(fields: Json, target: Sequence[str], options: Options) -> Json:
    """`fields` with a new URL or command line, if `target` is one, and the options."""
    fields = {SPELLINGS.get(key, key): value for key, value in fields.items()}
    if target:
        is_url = target[0].startswith(("http://", "https://"))
        replaced = ("url", "type", "command", "args", "host", "port", "ports")
        fields = {key: value for key, value in fields.items() if key not in replaced}
        fields |= {"url": target[0]} if is_url else {"command": target[0], "args": list(target[1:])}
    for option, values in options.items():
        if option in ("header", "env"):
            key, sign = ("headers", ":") if option == "header" else ("env", "=")
            if not all(sign in value for value in values):
                raise UsageError(f"Write --{option} {OPTIONS[option][0]}.")
            pairs = (value.split(sign, 1) for value in values)
            fields[key] = (fields.get(key) or {}) | {name.strip(): value.strip() for name, value in pairs}
        elif option in ("include", "exclude"):
            fields[f"{option}_tools"] = [name.strip() for value in values for name in value.split(",") if name.strip()]
        elif option in ("timeout", "port"):
            if not values[-1].isdecimal():
                raise UsageError(f"--{option} takes a whole number.")
            fields[option] = int(values[-1])
        else:
            fields[option] = values[-1]
    return fields


def add_entry(settings: Settings, name: str, fields: Json) -> None:
    file = own_file(settings)
    within = servers_in(file)[0] if file.exists() else (WRAPPER,)
    write_setting(settings, SettingsFile(file), (*within, name), fields)


def edit_entry(settings: Settings, entry: Entry, edit: Callable[[Json], Json | None]) -> None:
    """`edit` gets the fields as they are written, with their variables. None removes the entry."""
    if entry.file:
        within, servers = servers_in(entry.file)
        return write_setting(settings, SettingsFile(entry.file), (*within, entry.name), edit(servers[entry.name]))
    for file in (*settings.project.files[::-1], *user_files(settings.home)[::-1]):
        if file in settings.project.files and not settings.trusted_project:
            continue
        for found in entries(read_mapping(file.path), file.section):
            if found.key == SERVERS and any(each.get("name") == entry.name for each in found.value or ()):
                edited = (edit(each) if each.get("name") == entry.name else each for each in found.value)
                kept = [each for each in edited if each]
                write_setting(settings, file, SERVERS, kept)
                return settings.override("mcp.servers", kept)
    raise UsageError(f"{entry.name} comes from {settings.source('mcp.servers')}. Change it there.")
