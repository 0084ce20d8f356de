"""Every setting. Defaults, validation, variable names and the reference page all come from here."""

from infer.host.settings.schema import agent, local, model, permissions, sandbox

SCHEMA = {row.key: row for topic in (model, agent, sandbox, permissions, local) for row in topic.SETTINGS}
