"""Fills in the manual's reference tables from the code: `python scripts/reference.py`.

A page asks for one with `<!-- generated: NAME -->` and `<!-- end -->`, where NAME is a key of PARTS.
"""

import json
import re
from collections.abc import Iterable, Iterator
from inspect import getdoc
from pathlib import Path

from infer.app.kits import KITS
from infer.app.slash import table
from infer.cli.arguments import Flag
from infer.cli.commands import COMMANDS, module_of
from infer.cli.flags import SHARED_FLAGS
from infer.core.slash import SlashCommand
from infer.fronts.chat.panels import panel_commands
from infer.host.settings.schema import TOPICS
from infer.host.settings.schema.setting import Setting
from infer.host.settings.values import describe
from infer.models.providers import ALIASES, PROVIDERS

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = r"(?s)(<!-- generated: ([\w ]+) -->).*?(<!-- end -->)"


def settings() -> str:
    return "\n\n".join(
        f"## {topic.__doc__.splitlines()[0].rstrip('.')}\n\n"
        + _table("Key | Value | Default | Meaning", (row for each in topic.SETTINGS for row in _setting_rows(each)))
        for topic in TOPICS
    )


def _setting_rows(setting: Setting, within: str = "") -> Iterator[tuple[str, ...]]:
    notes = [
        setting.doc,
        "Secret." if setting.secret else "",
        "Needs no trust." if setting.harmless else "",
        f"Also {_code(*setting.aliases)}." if setting.aliases else "",
    ]
    default = "" if setting.default in (None, "", [], {}) else _code(json.dumps(setting.default))
    yield _code(within + setting.key), describe(setting), default, " ".join(filter(None, notes))
    for field in setting.fields:
        yield from _setting_rows(field, f"{within}{setting.key}[].")


def commands() -> str:
    rows = [("[`infer PROMPT`](#infer)", "Do what the prompt asks, and print the answer")]
    rows += [(f"[`{name}`](#infer-{name})", summary) for name, summary in COMMANDS.items()]
    shared = f"## Flags of every command\n\n{_flags(SHARED_FLAGS)}"
    return "\n\n".join([_table("Command | What it does", rows), shared, *map(_command, ["", *COMMANDS])])


def _command(name: str) -> str:
    module = module_of(name)
    own = f"\n\n{_flags(module.FLAGS)}" if hasattr(module, "FLAGS") else ""
    return f"## infer {name}".rstrip() + f"\n\n```text\n{getdoc(module)}\n```{own}"


def _flags(flags: Iterable[Flag]) -> str:
    rows = [
        (_code(f"{', '.join(flag.names.split())} {flag.value}".rstrip()), flag.help, _code(flag.setting))
        for flag in flags
    ]
    if any(setting for _, _, setting in rows):
        return _table("Flag | What it does | Setting", rows)
    return _table("Flag | What it does", (row[:2] for row in rows))


def _slash_commands(commands: Iterable[SlashCommand]) -> str:
    return _table("Command | What it does", sorted(map(_slash_row, commands)))


def _slash_row(command: SlashCommand) -> tuple[str, str]:
    name, *synonyms = (f"/{name}" for name in command.names)
    also = f". Also {_code(*synonyms)}" if synonyms else ""
    return _code(f"{name} {command.usage}".rstrip()), command.help + also


def providers() -> str:
    rows = (
        (
            _code(name, *(alias for alias, meant in ALIASES.items() if meant == name)),
            _code(*row.keys),
            row.wire,
            _code(row.default_model),
            _code(row.url_variable, *re.findall(r"{(\w+)}", row.url)),
        )
        for name, row in PROVIDERS.items()
    )
    return _table("Provider | Key | Wire format | Default model | Variable for its URL", rows)


def kits() -> str:
    return _table("Kit | Tools", ((_code(name), _code(*row.tools)) for name, row in KITS.items()))


def _code(*texts: str) -> str:
    return ", ".join(f"`{text}`" for text in texts if text)


def _table(heading: str, rows: Iterable[Iterable[str]]) -> str:
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    rule = "|---" * len(heading.split("|")) + "|"
    return "\n".join([f"| {heading} |", rule, *(f"| {line} |" for line in lines)])


PARTS = {
    "settings": settings,
    "commands": commands,
    "slash commands": lambda: _slash_commands(table.COMMANDS),
    "panels": lambda: _slash_commands(panel_commands(show=print)),
    "providers": providers,
    "kits": kits,
}


def outdated() -> Iterator[tuple[Path, str]]:
    """Each page that differs from the code, with the text that it should have."""
    for page in sorted(DOCS.rglob("*.md")):
        written = page.read_text()
        current = re.sub(GENERATED, lambda found: f"{found[1]}\n\n{PARTS[found[2]]()}\n\n{found[3]}", written)
        if current != written:
            yield page, current


if __name__ == "__main__":
    for page, text in outdated():
        page.write_text(text)
        print(f"Wrote {page}")
