"""The boundary as mounts in new namespaces."""

import os
import stat

from infer.host.sandbox.boundary import HIDDEN, READ, WRITE, Boundary
from infer.host.sandbox.launch import Launch

# No --die-with-parent: it fires when the starting thread ends. The supervisor notices infer's end by itself.
ISOLATION = "--unshare-pid --unshare-ipc --as-pid-1 --new-session --cap-drop ALL"
NEEDED_FROM_RUN = ("/run/current-system", "/run/opengl-driver", "/run/media")


def launch(boundary: Boundary, network: bool) -> Launch:
    command = [_program(boundary), *ISOLATION.split(), *([] if network else ["--unshare-net"])]
    command += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run"]
    for path in (*NEEDED_FROM_RUN, os.path.realpath("/etc/resolv.conf")):
        if path.startswith("/run/") and os.path.exists(path):
            command += ["--ro-bind", path, path]
    sealed, sockets = [], _sockets(boundary)
    for path, access in sorted((boundary.zones | dict.fromkeys(sockets, HIDDEN)).items()):
        if path == "/" or not os.access(path, os.F_OK):  # mounting on a missing path would leave a file behind
            continue
        if access != HIDDEN:
            command += [{READ: "--ro-bind", WRITE: "--bind"}[access], path, path]
        elif os.path.isdir(path):
            command += ["--tmpfs", path]
            sealed += ["--remount-ro", path]
        else:
            command += ["--ro-bind", "/dev/null", path]
    return Launch([*command, *sealed, "--"], {"rules": None, "network": network}, sockets=sockets)


def _program(boundary: Boundary) -> str:
    for folder in boundary.settings.env.get("PATH", os.defpath).split(":"):
        path = f"{folder}/bwrap"
        # A command could have put one of its own into a writable folder.
        if os.path.isabs(folder) and os.access(path, os.X_OK) and boundary.access(os.path.realpath(folder)) != WRITE:
            return path
    raise FileNotFoundError("it is not installed")


def _sockets(boundary: Boundary) -> set[str]:
    """A read-only mount does not stop `connect`, and a server such as tmux runs whatever it is told."""
    with open("/proc/net/unix", "rb") as table:
        names = {os.fsdecode(line[line.index(b" /") + 1 : -1]) for line in table if b" /" in line}
    return {os.path.realpath(name) for name in names if _is_visible(boundary, name) and _is_socket(name)}


def _is_visible(boundary: Boundary, path: str) -> bool:
    access = boundary.access(path)
    return access == WRITE or (access == READ and not path.startswith(("/run/", "/var/run/", "/dev/")))


def _is_socket(path: str) -> bool:
    try:
        return stat.S_ISSOCK(os.stat(path).st_mode)
    except OSError:
        return False
