"""The reference page: `python -m infer.host.settings.reference > docs/settings.md`."""

import json
from collections.abc import Iterator

from infer.host.settings.schema import TOPICS
from infer.host.settings.schema.setting import Setting
from infer.host.settings.values import describe

HEAD = """\
# Settings

Every key. [Configuration](configuration.md) says where to set them. A `*` stands for a name of your choice.
A key's variable is `INFER_` and the key in capitals, with `_` for each dot: `INFER_AGENT_MODEL`.

`python -m infer.host.settings.reference > docs/settings.md` writes this page from the schema."""


def page() -> str:
    lines = [HEAD]
    for topic in TOPICS:
        lines += ["", f"## {str(topic.__doc__).splitlines()[0].rstrip('.')}", ""]
        lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
        lines += [line for row in topic.SETTINGS for line in _table_rows(row)]
    return "\n".join(lines)


def _table_rows(row: Setting, within: str = "") -> Iterator[str]:
    notes = [
        row.doc,
        "Secret." if row.secret else "",
        "Needs no trust." if row.harmless else "",
        f"Also {', '.join(f'`{alias}`' for alias in row.aliases)}." if row.aliases else "",
    ]
    default = "" if row.default in (None, "", [], {}) else f"`{json.dumps(row.default)}`"
    cells = (f"`{within}{row.key}`", describe(row), default, " ".join(filter(None, notes)))
    yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
    for field in row.fields:
        yield from _table_rows(field, f"{within}{row.key}[].")


if __name__ == "__main__":
    print(page())
