"""The keys in a file of settings: known, foreign or misspelt."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from infer.host.files import cached, stamp
from infer.host.settings import keys
from infer.host.settings.keys import Key

# Keys and sections of inference-gateway's files that have no meaning here.
FOREIGN = """
    a2a.cache.enabled a2a.task.background_monitoring a2a.task.backoff_multiplier a2a.task.completed_task_retention
    a2a.task.polling_strategy a2a.task.status_poll_seconds
    agent.context agent.system_prompt_with_defaults claude_code.max_turns
    client.retry.retryable_status_codes
    computer_use.floating_window computer_use.screenshot.buffer_size computer_use.screenshot.capture_interval
    computer_use.screenshot.log_captures computer_use.screenshot.max_height computer_use.screenshot.max_width
    computer_use.screenshot.show_overlay computer_use.screenshot.temp_dir
    channels.whatsapp.webhook_port container_runtime conversation.title_generation.interval
    gateway.debug gateway.docker gateway.oci gateway.standalone_binary
    gateway.vision_enabled git image logging mcp.liveness_probe_enabled mcp.liveness_probe_interval mcp.max_retries
    prompts.agent.system_reminders speech_to_text.binary_path speech_to_text.engine storage.d1
    tools.bash.background_shells tools.edit.strict_whitespace tools.grep.backend tools.web_fetch.cache
    web.servers web.ssh web.tmux
"""


class Entry(NamedTuple):
    spelling: Key  # the names that lead to it in the file
    key: Key
    value: Any
    known: bool


def read_settings(home: Path, path: Path, section: Key) -> tuple[dict[Key, Any], str]:
    """A file's raw values by key, and a notice about its unknown keys, if it has any."""
    import zlib

    reader = (stamp(Path(__file__)), zlib.crc32(" ".join(keys.SPELLINGS).encode()), section)
    pairs, notice = cached(home, "settings", [path], lambda: _sort_out(path, section), reader)
    return {tuple(key): value for key, value in pairs}, notice


def is_foreign(key: Key) -> bool:
    return not keys.find(key) and any(f"{'.'.join(key)}.".startswith(f"{each}.") for each in FOREIGN.split())


def entries(mapping: dict[str, Any], section: Key, within: Key = ()) -> Iterator[Entry]:
    for name, value in mapping.items():
        key = keys.below(section, name)
        if not keys.find(key) and not (isinstance(value, dict) and keys.is_section(key)):
            key = keys.parse(name, section) or key
        if found := keys.find(key):
            yield Entry((*within, name), found[1], value, known=True)
        elif isinstance(value, dict) and (keys.is_section(key) or is_foreign(key)):
            yield from entries(value, key, (*within, name))
        else:
            yield Entry((*within, name), key, value, known=False)


def _sort_out(path: Path, section: Key) -> tuple[list[tuple[Key, Any]], str]:
    from infer.host.files.documents import read_mapping

    known: dict[Key, Any] = {}
    unknown: dict[str, str] = {}
    for spelling, key, value, is_known in entries(read_mapping(path), section):
        if value in (None, ""):  # generated files are full of blanks, which must not hide a weaker file's values
            continue
        if not is_known:
            if not is_foreign(key):
                unknown[".".join(key) + _first_leaf(value)] = ""
        elif key not in known or key == section + spelling:  # the proper spelling beats the others
            known[key] = value
    for key, value in known.items():
        fields = [field.key for field in keys.row_of(key).fields]
        for record in value if fields and isinstance(value, list) else ():
            unknown |= misspelt(".".join(key), record, fields)
    return list(known.items()), about_unknown(path, unknown)


def misspelt(place: str, record: object, fields: Sequence[str]) -> dict[str, str]:
    """The keys that are nearly one of `fields`, each with that one. Others may be a plugin's or another program's."""
    if not (strange := [name for name in record if name not in fields] if isinstance(record, dict) else []):
        return {}
    from difflib import get_close_matches

    return {f"{place}.{name}": near for name in strange for near in get_close_matches(name, fields, 1, 0.75)}


def _first_leaf(value: Any) -> str:
    """Lets a misspelt section be compared with whole keys."""
    first = next(iter(value), None) if isinstance(value, dict) else None
    return f".{first}{_first_leaf(value[first])}" if first else ""


def about_unknown(path: Path, unknown: dict[str, str]) -> str:
    """`unknown` gives each key's nearest, where that is known already."""
    if not unknown:
        return ""
    hints = [(key, near or keys.nearest(key)) for key, near in list(unknown.items())[:3]]
    named = [f"{key} (nearest: {near})" if near else key for key, near in hints]
    return f"{path}: ignored unknown key{'s' * (len(unknown) > 1)} {first_few(named + list(unknown)[3:])}."


def first_few(names: list[str]) -> str:
    """A list that stays one short line, even where the names are a stranger's."""
    shown = ", ".join(" ".join(name[:120].split()) for name in names[:3])
    return shown + (f" and {len(names) - 3} more" if names[3:] else "")
