"""The chat in a browser. Keys are inference-gateway's."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("web.enabled", bool, False, "Whether `infer chat` serves the chat to a browser."),
    Setting("web.host", str, "localhost", "The address to listen on. Any but loopback is open to others, unencrypted."),
    Setting("web.port", int, 3000, "The port to listen on. 0: any free one."),
    Setting("web.session_inactivity_mins", float, 5, "When a chat with no browser and no work is ended. 0: never."),
    Setting("web.max_tabs", int, 16, "The most chats at one time."),
]
