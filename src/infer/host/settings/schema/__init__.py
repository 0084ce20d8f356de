"""Every setting. Defaults, validation, variable names and the reference page all come from here."""

from infer.host.settings.schema import agent, compaction, cost, local, model, permissions, sandbox, sources

TOPICS = (model, agent, sandbox, permissions, compaction, cost, local, sources)
SCHEMA = {row.key: row for topic in TOPICS for row in topic.SETTINGS}
