"""Messengers. In channels.yaml the keys stand without `channels.`."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("channels.enabled", bool, True, "Off, the daemon opens no channel, whatever each one's switch says."),
    Setting("channels.require_approval", bool, True, "Ask in the chat before a tool changes anything."),
    Setting("channels.image_retention", int, 5, "How many received images are kept for a conversation."),
    Setting("channels.telegram.enabled", bool, False, "Have the daemon answer on Telegram."),
    Setting("channels.telegram.bot_token", str, "", "From @BotFather.", secret=True, aliases=("telegram.token",)),
    Setting("channels.telegram.allowed_users", list, [], "User ids, besides each `telegram_id` in users.yaml."),
    Setting(
        "channels.telegram.allow_unregistered_users",
        bool,
        False,
        "Let anybody who finds the bot use it, and approve its actions.",
        aliases=("telegram.bot.allow_unregistered_users",),
    ),
    Setting("channels.telegram.poll_timeout", int, 30, "Seconds that one long poll waits."),
    Setting(
        "channels.telegram.webhook_url",
        str,
        "",
        "The public https address that Telegram posts to. Empty means long polling.",
        secret=True,
        aliases=("telegram.bot.webhook_url",),
    ),
    Setting("channels.telegram.webhook_secret", str, "", "Empty means one is derived from the token.", secret=True),
    Setting(
        "channels.telegram.listen",
        str,
        "127.0.0.1:8443",
        "Where the webhook is served, in plain HTTP. `:8443` means every address.",
        aliases=("telegram.bot.listen",),
    ),
    Setting("channels.telegram.messages_per_second", int, 30, "To all chats together. 0 switches all pacing off."),
    Setting("channels.telegram.api_url", str, "https://api.telegram.org", "The Bot API's address."),
    Setting("channels.whatsapp.enabled", bool, False, "Have the daemon answer on WhatsApp."),
    Setting("channels.whatsapp.phone_number_id", str, "", "The id of the business number, not the number."),
    Setting("channels.whatsapp.access_token", str, "", "A system user's token.", secret=True),
    Setting("channels.whatsapp.app_secret", str, "", "The secret with which Meta signs what it posts.", secret=True),
    Setting("channels.whatsapp.verify_token", str, "", "The word that you give Meta with the URL.", secret=True),
    Setting("channels.whatsapp.allowed_users", list, [], "Phone numbers, besides each `whatsapp_id` in users.yaml."),
    Setting("channels.whatsapp.listen", str, "127.0.0.1:8444", "Where the webhook is served, in plain HTTP."),
    Setting("channels.whatsapp.api_url", str, "https://graph.facebook.com/v23.0", "The Graph API and its version."),
    Setting("channels.workspaces", str, "~/.infer/workspaces", "The folder that holds each channel user's workspace."),
    Setting("channels.approval_seconds", int, 300, "How long an approval or a question waits for its answer."),
    Setting(
        "channels.share_with_guests", bool, False, "Give guests your AGENTS.md, MCP servers, plugins and the like."
    ),
    Setting("channels.progress_seconds", int, 20, "How long a turn runs before the chat is told what it is doing."),
    Setting("compact.rollover_on_idle_minutes", float, 30, "A chat this idle goes on from a summary. 0 is never."),
    Setting("sandbox.isolated", bool, False, "Show only the workspace and the system, and let no command escalate."),
]
