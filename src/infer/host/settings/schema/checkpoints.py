"""Undoing changes to files."""

from infer.host.settings.schema.setting import Setting

SETTINGS = [
    Setting("checkpoints.enabled", bool, True, "Save files before a turn changes them, for `infer undo`."),
    Setting("checkpoints.max_file_mb", int, 20, "A larger file is not saved, only named when it changes."),
    Setting("checkpoints.max_checkpoint_mb", int, 500, "The most that one checkpoint copies."),
    Setting("checkpoints.max_files", int, 100_000, "In a workspace with more files, commands are not checkpointed."),
    Setting("checkpoints.max_store_mb", int, 2000, "Above this, over all workspaces, the oldest checkpoints go."),
    Setting("checkpoints.max_turns", int, 100, "How many turns are kept for each workspace."),
]
