"""What commands may touch."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("sandbox.enabled", bool, True, "Whether commands run confined."),
    Setting("sandbox.network", bool, False, "Whether confined commands reach the network."),
    Setting("sandbox.pass_env", list, [], "Variables that commands get although they look like keys."),
    Setting("tools.bash.enabled", bool, True, "Whether the model gets `bash`."),
]
