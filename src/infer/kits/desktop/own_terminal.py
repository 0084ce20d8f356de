"""The processes whose windows could pass input on to infer, and so answer its questions."""

import os

from infer.core.context import Settings
from infer.kits.desktop.programs import run


def hosts_of_infer(settings: Settings) -> set[int]:
    """Its ancestors. A tmux server has left its terminal, so those of its clients count too."""
    table = run(settings, "ps", "-A", "-o", "pid=", "-o", "ppid=").splitlines()
    parents = {int(pid): int(parent) for pid, parent in map(bytes.split, table)}
    clients = run(settings, "tmux", "list-clients", "-F", "#{client_pid}") if settings.env.get("TMUX") else b""
    hosts: set[int] = set()
    for pid in (os.getpid(), *map(int, clients.split())):
        while pid and pid not in hosts:
            hosts.add(pid)
            pid = parents.get(pid, 0)
    return hosts
