"""Where conversations are kept, their titles and exports, and which one a chat begins with."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("session", str, "", "A file that holds the conversation, instead of the store."),
    Setting("storage.enabled", bool, True, "Whether conversations are saved."),
    Setting("storage.type", str, "jsonl", "Where they are saved: `jsonl`, `sqlite`, `postgres`, `redis` or `memory`."),
    Setting("storage.lease_seconds", float, 10.0, "How long a database keeps a conversation for a turn that died."),
    Setting("storage.jsonl.path", str, "~/.infer/conversations", "The folder of saved conversations."),
    Setting("storage.sqlite.path", str, "~/.infer/conversations.db", "The SQLite file."),
    Setting("storage.sqlite.url", str, "", "Instead of the path: `sqlite:///ABSOLUTE/PATH`."),
    Setting("storage.postgres.url", str, "", "A `postgresql://` URL. Its parts beat the keys below.", secret=True),
    Setting("storage.postgres.host", str, "localhost", "The server."),
    Setting("storage.postgres.port", int, 5432, "Its port."),
    Setting("storage.postgres.database", str, "infer_conversations", "A database that exists."),
    Setting("storage.postgres.username", str, "", "Default: your login name."),
    Setting("storage.postgres.password", str, "", "That user's password.", secret=True),
    Setting("storage.postgres.ssl_mode", str, "prefer", "As libpq's `sslmode`."),
    Setting("storage.redis.url", str, "", "A `redis://` or `rediss://` URL. It beats the keys below.", secret=True),
    Setting("storage.redis.host", str, "localhost", "The server."),
    Setting("storage.redis.port", int, 6379, "Its port."),
    Setting("storage.redis.password", str, "", "Its password.", secret=True),
    Setting("storage.redis.db", int, 0, "The database's number."),
    Setting("chat.resume_latest", bool, False, "Whether a chat goes on with this folder's latest conversation."),
    Setting(
        "conversation.title_generation.enabled", bool, True, "Whether a model writes titles, in chats and on request."
    ),
    Setting("conversation.title_generation.model", str, "", "The model that writes titles. Default: the agent's."),
    Setting("conversation.title_generation.batch_size", int, 10, "Titles for one `conversation-title generate`."),
    Setting("prompts.conversation.title_generation.system_prompt", str, "", "Replaces the instructions for a title."),
    Setting("export.output_dir", str, "", "Where exports go. Default: the project's `.infer/`, or else the workspace."),
    Setting("export.summary_model", str, "", "If set, this model writes a summary at the top of a Markdown export."),
]
