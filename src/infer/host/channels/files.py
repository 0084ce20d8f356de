"""Files that come from a messenger."""

from pathlib import PureWindowsPath


def plain_name(given: str | None) -> str:
    """The sender chose it, so it loses its folders, with either kind of slash, and is never hidden."""
    return PureWindowsPath(given or "").name.lstrip(".")
