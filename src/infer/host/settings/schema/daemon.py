"""The daemon, its schedules and its heartbeat. In heartbeat.yaml the keys stand without `heartbeat.`."""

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
    Setting("tools.schedule.enabled", bool, False, "Let the model propose schedules."),
    Setting("tools.schedule.max_jobs", int, 100, "The most schedules that one person can make."),
    Setting("tools.schedule.min_interval", str, "1m", "The shortest time between the runs of a new schedule."),
    Setting("daemon.run_timeout", str, "30m", "How long the run of a schedule or a heartbeat may take."),
    Setting("heartbeat.enabled", bool, False, "Have the daemon wake the agent at intervals."),
    Setting("heartbeat.interval", str, "1h", "The time between ticks, such as `30s`, `5m` or `1h30m`."),
    Setting("heartbeat.initial_delay", str, "1m", "The least time from the daemon's start to its first tick."),
    Setting("heartbeat.model", str, "", "Default: `agent.model`."),
    Setting("heartbeat.prompt", str, "", "What each tick asks. Default: the prompt `heartbeat-tick`."),
    Setting("heartbeat.check", str, "", "A command. Unless it succeeds and prints something, the tick is idle."),
    Setting("prompts.agent.system_prompt_heartbeat", str, "", "Replaces the heartbeat's system prompt."),
]
