"""Home Assistant. A user's `homeassistant` entry in users.yaml switches it on, and may have its own url and token."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("homeassistant.url", str, "", "Where it answers, such as `http://homeassistant.local:8123`."),
    Setting("homeassistant.token", str, "", "A long-lived access token.", secret=True),
    Setting("homeassistant.timeout", float, 30, "Seconds to wait for each answer."),
]
