"""Who may use a channel, and what it must be told before it can work."""

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.settings.keys import variable_name
from infer.host.users import all_users


def allowed_ids(settings: Settings, channel: str) -> set[str]:
    """Read afresh, so that somebody who is taken out of users.yaml is out at once."""
    registered = (user.details.get(f"{channel}_id") for user in all_users(settings).values())
    return {as_sender(channel, each) for each in (*settings[f"channels.{channel}.allowed_users"], *registered)} - {""}


def as_sender(channel: str, written: object) -> str:
    """An id as the channel gives it. People write a phone number with a plus and spaces."""
    text = str(written or "").strip()
    return "".join(filter(str.isdigit, text)) if channel == "whatsapp" else text


def required(settings: Settings, key: str) -> str:
    if not (value := str(settings[key]).strip()):
        raise InferError(f"{key} is not set. Put it in ~/.infer/channels.yaml, or set {variable_name(key)}.")
    return value
