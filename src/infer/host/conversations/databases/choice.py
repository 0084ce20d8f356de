"""From settings to a database."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

from infer.core.context import Settings
from infer.core.errors import UsageError
from infer.host import extras
from infer.host.conversations.databases.database import TIMEOUT, Database, bad_url, check_url
from infer.host.conversations.folder import check_version
from infer.host.conversations.store import sqlite_path

TYPES = ("jsonl", "sqlite", "postgres", "redis", "memory")
_OPENING = threading.Lock()


def open_database(settings: Settings, kind: str) -> Database:
    """In the latest format. All the conversations of a process share it, and so its few connections."""
    driver, address = locate(settings, kind)
    with _OPENING:
        return _opened(driver, *address)


def upgrade(database: Database) -> None:
    check_version(database, found := database.version(), len(database.migrations))
    if found < len(database.migrations):
        database.migrate()


def locate(settings: Settings, kind: str) -> tuple[Callable[..., Database], tuple[Any, ...]]:
    """The class, and the arguments that it takes."""
    if kind in ("sqlite", "memory"):
        from infer.host.conversations.databases.sqlite import Sqlite

        return Sqlite, (sqlite_path(settings) if kind == "sqlite" else None,)
    if kind == "postgres":
        extras.require("postgres", "The PostgreSQL store")
        from infer.host.conversations.databases.postgres import Postgres

        return Postgres, (postgres_address(settings),)
    if kind == "redis":
        extras.require("redis", "The Redis store")
        from infer.host.conversations.databases.redis import Redis

        return Redis, tuple(settings[f"storage.redis.{name}"] for name in ("url", "host", "port", "password", "db"))
    cause = "infer has no Cloudflare D1 store" if kind == "d1" else f"There is no type of store {kind!r}"
    raise UsageError(f"{cause}. The values of storage.type are {', '.join(TYPES)}.")


def postgres_address(settings: Settings) -> str:
    """A connection string. What the URL says beats the separate keys."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict, make_conninfo

    check_url(url := settings["storage.postgres.url"], "postgres")
    names = {"dbname": "database", "user": "username", "sslmode": "ssl_mode"}
    names |= {name: name for name in ("host", "port", "password")}
    given = {theirs: value for theirs, ours in names.items() if (value := settings[f"storage.postgres.{ours}"])}
    patience = {"connect_timeout": TIMEOUT, "tcp_user_timeout": TIMEOUT * 1000, "keepalives_idle": TIMEOUT}
    try:
        return make_conninfo("", **patience | given | conninfo_to_dict(url))
    except ProgrammingError:
        raise bad_url("postgres") from None


@cache
def _opened(driver: Callable[..., Database], *address: Any) -> Database:
    upgrade(database := driver(*address))
    return database
