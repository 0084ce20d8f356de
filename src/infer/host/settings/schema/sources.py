"""Where further settings come from."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("config", str, "", "A settings file that beats the project's and the user's. Flag or variable only."),
    Setting("profile", str, "", "The profile in use; see `infer config use`. A project cannot choose it."),
]
