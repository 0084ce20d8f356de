"""Usage: infer daemon [health]

Serves the channels, the schedules, the heartbeat and queued batches until SIGTERM, and logs JSON lines to stderr.
`health` exits with status 0 if a daemon on this machine is alive and reaches its database, and with 1 if not.
"""

import socket

from infer.cli.arguments import Arguments
from infer.cli.dispatch import Verbs, dispatch
from infer.core.errors import InferError, UsageError
from infer.host import extras
from infer.host.settings.layers import Settings

POSITIVE = ("daemon.takeover_seconds", "daemon.max_takeovers", "daemon.keep_days", "channels.max_workers")


def run(arguments: Arguments, settings: Settings) -> int:
    extras.require("daemon", "The daemon")
    return dispatch("daemon", VERBS, arguments, settings)


def _serve(arguments: Arguments, settings: Settings) -> int:
    from infer.fronts.daemon.engine.logs import log, log_to_stderr
    from infer.fronts.daemon.engine.service import Service
    from infer.host.channels.registry import open_channels

    for key in POSITIVE:
        if settings[key] <= 0:
            raise UsageError(f"{key} must be above 0.")
    log_to_stderr(settings, "verbose" in arguments.flags)
    for notice in settings.notices:
        log.warning(notice)
    channels = open_channels(settings)
    service = Service(settings, channels)
    if not channels:
        log.info("No channel is switched on. Serving schedules and queued work only.")
    try:
        return 0 if service.serve() else 1
    finally:
        for channel in channels.values():
            channel.close()


def _health(arguments: Arguments, settings: Settings) -> str:
    from infer.fronts.daemon.engine.database import Database
    from infer.fronts.daemon.engine.presence import living

    database = Database(settings)
    hosts = list(living(database).values()) if database.has_tables() else []
    if not (here := hosts.count(socket.gethostname())):
        raise InferError("No daemon is running on this machine. Start one with `infer daemon`.")
    return f"ok: {here} running on this machine, {len(hosts)} in all"


VERBS: Verbs = {"": _serve, "health": _health}
