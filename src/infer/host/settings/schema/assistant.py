"""The personal assistant: mail, news and Home Assistant. Accounts are in users.yaml."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("language", str, "", "The language of answers and digests. A user's own beats it, unless it is a flag."),
    Setting("digests.parallel", int, 10, "How many items of a digest are worked on at once."),
    Setting("quiet", bool, False, "Print only the answer, refusals and errors, and offer no `ask_user`."),
    Setting("agent.verbose_tools", bool, False, "Show tool calls and their results on stderr.", harmless=True),
    Setting("mail.timeout", float, 30.0, "How many seconds the mail server may stay silent."),
    Setting("mail.max_chars", int, 20_000, "The most text of a message or an attachment that one call returns."),
    # news.yaml has a reader of its own, so no key may begin with `news.`.
    Setting("digests.news_config", str, "", "A file of news categories to read in place of ~/.infer/news.yaml."),
    Setting("digests.headlines", int, 25, "The most headlines that are taken from one news source."),
    Setting("homeassistant.url", str, "", "Such as `http://homeassistant.local:8123`. A user's own beats it."),
    Setting("homeassistant.token", str, "", "A long-lived access token. A user's own beats it.", secret=True),
    Setting("homeassistant.timeout", float, 30, "Seconds to wait for each answer."),
]
