"""Packages that add to infer, and agents elsewhere that it can give tasks to."""

from infer.host.settings.schema.setting import Setting

AGENT = (
    Setting("name", str, "", "What you and the model call it."),
    Setting("url", str, "", "Where its card is served. All requests go to this host and port."),
    Setting("artifacts_url", str, "", "A further server from which its files may be downloaded."),
    Setting("headers", dict, {}, "Sent with each request to `url`.", secret=True),
    Setting("oci", str, "", "Its container image."),
    Setting("run", bool, False, "Whether infer starts that image on first use."),
    Setting("model", str, "", "The container's model, as `provider/model`."),
    Setting("environment", dict, {}, "The container's variables.", secret=True),
    Setting("enabled", bool, True, "Whether the model may use it."),
)

SETTINGS = [
    Setting("plugins.enabled", bool, None, "Whether installed plugins apply. Default: yes, except in the pipe."),
    Setting("plugins.*.enabled", bool, True, "Switches one installed plugin off."),
    Setting("agents.agents", list, [], "A2A agents: the list `agents` in agents.yaml.", fields=AGENT),
    Setting("a2a.enabled", bool, None, "Whether the model may use A2A agents. Default: yes, except in the pipe."),
    Setting("a2a.agents", list, [], "The URLs of further A2A agents."),
    Setting("a2a.tools.*.enabled", bool, None, "Switches one of its tools, such as `submit_task`, off."),
    Setting("a2a.tools.*.require_approval", bool, None, "Whether that tool asks first. Default: by mode."),
    Setting("a2a.cache.ttl", float, 300, "For how many seconds an agent's card is kept."),
    Setting("a2a.task.initial_poll_interval_sec", float, 2, "The first wait between looks at a task. It doubles."),
    Setting("a2a.task.max_poll_interval_sec", float, 60, "The longest wait between looks at a task."),
    Setting("a2a.task.agent_mode_max_wait_seconds", float, 300, "How long an unattended run waits for its tasks."),
]
