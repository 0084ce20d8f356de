"""The heavy parts, which are installed on request."""

import sys
from importlib.util import find_spec

from infer.core.errors import InferError

EXTRAS: dict[str, str] = {
    "a2a": "a2a",  # each extra of pyproject.toml, and a module that only it brings
    "acp": "acp",
    "browser": "textual_serve",
    "copilot": "copilot",
    "daemon": "dbos",
    "desktop": "Xlib",
    "home": "websockets",
    "mail": "imap_tools",
    "calendar": "recurring_ical_events",
    "mcp": "mcp",
    "news": "feedparser",
    "postgres": "psycopg",
    "redis": "redis",
    "voice": "faster_whisper",
    "web": "markdownify",
}
NEWEST_PYTHON = {"voice": (3, 14)}  # on a later one, its marker in pyproject.toml makes the extra install nothing


def is_installed(extra: str) -> bool:
    return find_spec(EXTRAS[extra]) is not None


def unmet_python(extra: str) -> str:
    """The Python that the extra needs, or nothing if this one will do."""
    newest = NEWEST_PYTHON.get(extra)
    return f"Python {newest[0]}.{newest[1]} or older" if newest and sys.version_info[:2] > newest else ""


def install_command(extra: str) -> str:
    return f"pip install '.[{extra}]' in infer's source folder"


def require(extra: str, purpose: str) -> None:
    if is_installed(extra):
        return
    if python := unmet_python(extra):
        raise InferError(f"{purpose} needs the {extra} extra, which needs {python}. Install infer with such a Python.")
    raise InferError(f"{purpose} needs the {extra} extra: {install_command(extra)}.")
