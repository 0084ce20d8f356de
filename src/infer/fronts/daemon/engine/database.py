"""The database that the daemons of a group share: DBOS's tables, and ours beside them."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from infer.core.errors import InferError, UsageError
from infer.host.files import locked, make_private_folder
from infer.host.settings.layers import Settings

TABLES = sa.MetaData()


def _table(name: str, key: str, **columns: Any) -> sa.Table:
    others = (sa.Column(*column) for column in columns.items())
    return sa.Table(f"infer_{name}", TABLES, sa.Column(key, sa.Text, primary_key=True), *others)


DAEMONS = _table("daemons", "id", host=sa.Text, expires=sa.Double)
LEASES = _table("leases", "name", holder=sa.Text)
NOTES = _table("notes", "key", value=sa.Text)
SIGNALS = _table("signals", "topic", value=sa.Text, at=sa.Double)
TICKETS = _table("tickets", "queue", last=sa.Integer)

SETUP_LOCK = 0x696E666572


class Database:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.home / ".infer/daemon"
        self.url = _shared_url(settings) or sa.URL.create("sqlite", database=str(self._folder / "jobs.db"))
        self.is_local = self.url.drivername == "sqlite"
        if self.is_local:
            make_private_folder(self._folder)
            options: dict[str, Any] = {"timeout": 30, "isolation_level": "IMMEDIATE"}
            clock = "(julianday('now') - 2440587.5) * 86400"
        else:
            options = {"connect_timeout": 10, "tcp_user_timeout": 10_000}
            clock = "date_part('epoch', clock_timestamp())"
        self.now = sa.literal_column(f"({clock})", sa.Double)  # machines' clocks differ, so only this one counts
        self.engine = sa.create_engine(
            self.url, connect_args=options, max_overflow=3, pool_pre_ping=not self.is_local, hide_parameters=True
        )
        sa.event.listen(self.engine, "connect", self._prepare_connection)
        self._at_once = self.engine if self.is_local else self.engine.execution_options(isolation_level="AUTOCOMMIT")

    def has_tables(self) -> bool:
        with self.transaction() as connection:
            return sa.inspect(connection).has_table(DAEMONS.name)

    def create_tables(self) -> None:
        from dbos import DBOS

        with self.explaining(), self._one_at_a_time():
            TABLES.create_all(self.engine)
            DBOS.migrate(self.url.render_as_string(hide_password=False))

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        with self.explaining(), self.engine.begin() as connection:
            yield connection

    def change(self, statement: sa.Executable) -> int:
        """How many rows it changed. On a server it has no COMMIT to wait for, and outlasts a crash once it is sent."""
        with self.explaining(), self._at_once.begin() as connection:
            return connection.execute(statement).rowcount

    def rows(self, query: sa.Executable) -> list[Any]:
        with self.transaction() as connection:
            return list(connection.execute(query))

    def insert(self, table: sa.Table, **values: Any) -> sqlite.Insert | postgresql.Insert:
        return (sqlite.insert(table) if self.is_local else postgresql.insert(table)).values(values)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            remedy = "Check the file and its disk."
            if not self.is_local:
                remedy = "Check the server, and daemon.database_url or else storage.postgres."
            raise InferError(f"The daemon's database {self.url.database} failed: {cause}\n{remedy}") from error

    def _one_at_a_time(self) -> AbstractContextManager[None]:
        return locked(self._folder / "setup.lock") if self.is_local else self._advisory_lock()

    @contextmanager
    def _advisory_lock(self) -> Iterator[None]:
        """Polled, and outside a transaction: DBOS builds indexes in a way that waits for every open one."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            while not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(SETUP_LOCK))):
                time.sleep(0.1)
            try:
                yield
            finally:
                connection.execute(sa.select(sa.func.pg_advisory_unlock(SETUP_LOCK)))

    def _prepare_connection(self, connection: Any, _: object) -> None:
        if self.is_local:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
        else:  # a daemon that is frozen in a transaction must not keep the others waiting for its locks
            connection.execute("SET idle_in_transaction_session_timeout = '5s'")
            connection.commit()


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> str | None:
        return next((row.value for row in self._database.rows(NOTES.select().where(NOTES.c.key == key))), None)

    def put(self, key: str, value: str | None) -> None:
        if value is None:
            self._database.change(NOTES.delete().where(NOTES.c.key == key))
        else:
            note = self._database.insert(NOTES, key=key, value=value)
            self._database.change(note.on_conflict_do_update(index_elements=["key"], set_={"value": value}))


def _shared_url(settings: Settings) -> sa.URL | None:
    if not (address := settings["daemon.database_url"]) and settings["storage.type"] != "postgres":
        return None
    import psycopg.conninfo

    from infer.host.conversations.databases.choice import postgres_address

    try:
        parts: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(address or postgres_address(settings))
    except psycopg.ProgrammingError:  # its text would quote the password
        parts = {}
    if not parts.get("dbname") or "@" in parts.get("host", ""):
        raise UsageError("daemon.database_url must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    user, password, name = (parts.pop(part, None) for part in ("user", "password", "dbname"))
    return sa.URL.create("postgresql+psycopg", user, password, database=name, query=parts)
