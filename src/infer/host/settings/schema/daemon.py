"""The daemon's queue."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting(
        "daemon.database_url",
        str,
        "",
        "The PostgreSQL that daemons share. Default: the conversation store's, or else SQLite in ~/.infer/daemon.",
        secret=True,
    ),
    Setting("daemon.takeover_seconds", float, 8, "How long a daemon may be silent before its jobs go to another."),
    Setting("daemon.max_takeovers", int, 5, "How often a job that was cut off is begun again."),
    Setting("daemon.grace_seconds", int, 5, "How long running jobs may go on after SIGTERM."),
    Setting("daemon.keep_days", float, 7, "How long the ids and results of finished jobs are kept."),
    Setting("channels.max_workers", int, 256, "The most jobs that one daemon runs at a time."),
]
