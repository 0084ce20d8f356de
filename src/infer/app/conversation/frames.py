"""Panes, subagents' reports and remote tasks reach the model framed in tags. People read them under a heading."""

import re

TAGS = "pane|subagent|remote_task"
FACTS = ("id", "agent", "label", "command", "state", "unchanged")


def unframed(text: str) -> str:
    """Text that does not begin with such a tag only quotes them, and stays as it is."""
    if not re.match(f"<({TAGS}) ", text):
        return text
    return re.sub(rf"(?m)^<({TAGS}) (.*?)/?>$", _heading, re.sub(rf"(?m)\n</({TAGS})>$", "", text))


def _heading(tag: re.Match[str]) -> str:
    given = dict(re.findall(r'(\w+)(?:="([^"]*)")?', tag[2]))
    facts = " · ".join(given[name] or name for name in FACTS if name in given)
    return f"{tag[1].replace('_', ' ').capitalize()} {facts}"
