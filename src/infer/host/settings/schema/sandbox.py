"""What commands may touch."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("sandbox.enabled", bool, True, "Whether commands run confined."),
    Setting("sandbox.network", bool, False, "Whether confined commands reach the network."),
    Setting("sandbox.pass_env", list, [], "Variables that commands get although they look like keys."),
    Setting("sandbox.backend", ("auto", "bubblewrap", "landlock", "seatbelt"), "auto", "What confines commands."),
    Setting("sandbox.read_only", bool, False, "Whether the workspace is closed to writing."),
    Setting("tools.sandbox.directories", list, [], "Folders that may be written besides the workspace."),
    Setting("tools.sandbox.protected_paths", list, [], "Paths or patterns, such as `*.pem`, to keep from the model."),
    Setting("tools.bash.background_shells.enabled", bool, True, "Whether `bash` takes `background`."),
    Setting("tools.bash.timeout", int, 120, "Seconds that a command may take, unless the model asks for more."),
]
