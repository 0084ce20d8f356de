"""The variables that a command gets."""

import os
from contextlib import suppress

from infer.host.sandbox.boundary import Boundary
from infer.host.secrets import looks_secret

UNATTENDED = {
    **dict.fromkeys(("EDITOR", "VISUAL", "GIT_EDITOR"), "false"),
    **dict.fromkeys(("PAGER", "GIT_PAGER", "GH_PAGER", "MANPAGER"), "cat"),
    "GIT_TERMINAL_PROMPT": "0",
    "TERM": "dumb",
    "NO_COLOR": "1",
}
CACHES = {
    "XDG_CACHE_HOME": "cache",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "GOCACHE": "go-build",
    "YARN_CACHE_FOLDER": "yarn",
    "npm_config_cache": "npm",
    "npm_config_devdir": "node-gyp",
}
# Builds work offline from the user's own read-only copies of these, until a command with network fetches afresh.
DOWNLOADS = {"CARGO_HOME": ("cargo", "registry"), "GOMODCACHE": ("go-modules", "cache")}


def unconfined_environment(boundary: Boundary) -> dict[str, str]:
    """The user's own, less the keys that were meant for infer alone."""
    return _without_secrets(boundary, prefix="INFER_")


def confined_environment(boundary: Boundary) -> dict[str, str]:
    caches = {name: f"{boundary.cache}/{folder}" for name, folder in CACHES.items()}
    temporary = {"TMPDIR": f"{boundary.cache}/tmp"} if boundary.is_isolated else {}
    return _without_secrets(boundary) | caches | temporary


def download_folders(boundary: Boundary, *, network: bool) -> dict[str, str]:
    if network:
        cargo = boundary.settings.env.get("CARGO_HOME") or f"{boundary.home}/.cargo"
        with suppress(OSError):
            os.mkdir(f"{boundary.cache}/cargo")
            os.symlink(f"{cargo}/config.toml", f"{boundary.cache}/cargo/config.toml")
    return {
        name: f"{boundary.cache}/{folder}"
        for name, (folder, fetched) in DOWNLOADS.items()
        if network or os.access(f"{boundary.cache}/{folder}/{fetched}", os.F_OK)
    }


def _without_secrets(boundary: Boundary, prefix: str = "") -> dict[str, str]:
    passed = boundary.settings["sandbox.pass_env"]
    kept = {
        name: value
        for name, value in boundary.settings.env.items()
        if name in passed or not (name.startswith(prefix) and looks_secret(name, value))
    }
    return kept | UNATTENDED | {"PWD": boundary.workspace}
