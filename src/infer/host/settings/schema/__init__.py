"""Every setting. Defaults, validation, variable names and the reference page all come from here."""

from infer.host.settings.schema import agent, local, model, permissions, sandbox, sources

TOPICS = (model, agent, sandbox, permissions, local, sources)
SCHEMA = {row.key: row for topic in TOPICS for row in topic.SETTINGS}
