"""Usage: infer migrate [--status]

Bring the conversation store to the latest format. Any run that opens the store does so too.
"""

from infer.cli.arguments import Arguments, Flag
from infer.cli.listing import print_listing
from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.host.conversations.databases.choice import locate, upgrade
from infer.host.conversations.folder import FolderArchive, check_version

FLAGS = [Flag("--status", "Only show which migrations are applied")]


def run(arguments: Arguments, settings: Settings) -> int:
    if arguments.words:
        raise UsageError("Usage: infer migrate [--status]")
    store, migrations, reached = _migrate(settings, only_look="status" in arguments.flags)
    rows = [
        {"store": store, "version": version, "adds": adds, "status": "applied" if version <= reached else "pending"}
        for version, adds in enumerate(migrations, 1)
    ]
    print_listing(arguments, rows)
    return 0


def _migrate(settings: Settings, only_look: bool) -> tuple[str, tuple[str, ...], int]:
    if settings["storage.type"] == "jsonl":
        return (
            str(top := settings.path("storage.jsonl.path")),
            ("conversations",),
            FolderArchive(top, settings.home).VERSION,
        )
    driver, address = locate(settings, settings["storage.type"])
    database = driver(*address)
    if not only_look:
        upgrade(database)
    check_version(database, reached := database.version(), len(database.migrations))
    return str(database), database.migrations, reached
