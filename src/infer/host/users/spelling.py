"""The keys of users.yaml, so that a misspelt one gets a notice."""

from infer.core.context import Settings
from infer.core.errors import InferError
from infer.host.settings.entries import about_unknown, misspelt
from infer.host.users import all_users

LOGIN = ("enabled", "server", "username", "password", "password_env", "password_command")
SECTIONS = {
    "chats": ("news", "mail", "other"),
    "imap": (*LOGIN, "starttls"),
    "calendar": (*LOGIN, "writable", "ical_urls"),
    "contacts": (*LOGIN, "writable"),
    "homeassistant": ("enabled", "url", "token", "token_env", "token_command"),
}
KEYS = ("timezone", "language", "telegram_id", "whatsapp_id", "mcp", "memory", "userinfo", *SECTIONS)


def notices_about_users(settings: Settings) -> list[str]:
    try:
        users = all_users(settings)
    except InferError:  # whatever needs a user reports that
        return []
    unknown: dict[str, str] = {}
    for name, user in users.items():
        unknown |= misspelt(name, user.details, KEYS)
        for section, fields in SECTIONS.items():
            unknown |= misspelt(f"{name}.{section}", user.details.get(section), fields)
    return [about_unknown(settings.home / ".infer/users.yaml", unknown)] if unknown else []
