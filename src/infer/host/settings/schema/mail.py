"""Reading mail. The account itself is in users.yaml."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("mail.timeout", float, 30.0, "How many seconds the mail server may stay silent."),
    Setting("mail.max_chars", int, 20_000, "The most text of a message or an attachment that one call returns."),
]
