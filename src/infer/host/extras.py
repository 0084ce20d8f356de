"""The heavy parts, which are installed on request."""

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


def is_installed(extra: str) -> bool:
    return find_spec(EXTRAS[extra]) is not None


def install_command(extra: str) -> str:
    return f"pip install '.[{extra}]' in infer's source folder"


def require(extra: str, purpose: str) -> None:
    if not is_installed(extra):
        raise InferError(f"{purpose} needs the {extra} extra: {install_command(extra)}.")
