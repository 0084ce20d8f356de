"""The channels that are switched on."""

from pkgutil import resolve_name

from infer.core.channels import Channel
from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.plugins import entry_points

BUILT_IN = {
    "telegram": "infer.host.channels.telegram:Telegram",
    "whatsapp": "infer.host.channels.whatsapp:WhatsApp",
}


def open_channels(settings: Settings) -> dict[str, Channel]:
    """Nothing is contacted yet. The caller closes them."""
    if not settings["channels.enabled"]:
        return {}
    channels = {
        name: resolve_name(kind)(settings) for name, kind in BUILT_IN.items() if settings[f"channels.{name}.enabled"]
    }
    for name, (kind, _) in entry_points(settings, "infer.channels").items():
        if name not in BUILT_IN and settings[f"plugins.{name}.enabled"]:
            channels[name] = _open_plugin(settings, name, kind)
    return channels


def _open_plugin(settings: Settings, name: str, kind: str) -> Channel:
    try:
        channel: Channel = resolve_name(kind)(settings)
    except Exception as error:
        remedy = f"Repair it, or set plugins.{name}.enabled to false."
        raise InferError(f"The channel plugin {name} cannot start: {error}\n{remedy}") from error
    return channel
