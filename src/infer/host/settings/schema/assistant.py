"""The personal assistant. Accounts are in users.yaml."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("language", str, "", "The language of answers and digests. A user's own beats it, unless it is a flag."),
    Setting("digests.parallel", int, 10, "How many items of a digest are worked on at once."),
    Setting("quiet", bool, False, "Print only the answer, refusals and errors, and offer no `ask_user`."),
    Setting("agent.verbose_tools", bool, False, "Show tool calls and their results on stderr.", harmless=True),
]
