"""Connections and transactions, on SQLite or Postgres."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from talkpoint_core.errors import Conflict, InvalidInput, NotFound, Unavailable

P = ParamSpec("P")
T = TypeVar("T")
Part = TypeVar("Part")
Work = Callable[Concatenate[Connection, P], T]

CONNECTIONS = 8
MIGRATION_LOCK = 0x7A1C
DEADLOCK_ATTEMPTS = 3

# A server that has vanished is noticed in seconds, not after TCP's quarter of an hour.
POSTGRES_OPTIONS = {"connect_timeout": 3, "keepalives_idle": 10, "tcp_user_timeout": 30_000}
_DEADLOCK, _NO_PARENT, _TOO_LONG = "40P01", "23503", "54000"  # Postgres' error codes


class DatabaseDown(Unavailable):
    """The database itself failed, so the failure cannot be recorded there."""


class Database:
    """Runs plain functions of a connection off the event loop, each in one transaction."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"
        # A read sees one moment on both: SQLite's transactions do so by themselves.
        level = {} if self.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        self._snapshots = engine.execution_options(**level)
        self._readers = ThreadPoolExecutor(CONNECTIONS, "sql-read")
        # SQLite has one writer at a time. A single thread makes the others wait in order.
        self._writers = ThreadPoolExecutor(1 if self.is_sqlite else CONNECTIONS, "sql-write")
        self._writes = 0  # that run or wait

    @classmethod
    def open(cls, url: str) -> Self:
        """Connect, and bring the tables up to date."""
        is_sqlite = url.startswith("sqlite")
        engine = sa.create_engine(
            url,
            pool_size=2 * CONNECTIONS,
            pool_pre_ping=not is_sqlite,
            hide_parameters=True,
            connect_args={} if is_sqlite else POSTGRES_OPTIONS,
        )
        if is_sqlite:
            sa.event.listen(engine, "connect", _configure_sqlite)
        database = cls(engine)
        try:
            database.transact(_migrate, write=True)
        except sa.exc.DatabaseError as error:
            cause = str(error.orig).splitlines()[0]
            raise Conflict(f"The database cannot be used ({cause}). Restore a backup.") from error
        return database

    async def read(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        job = partial(self.transact, lambda c: work(c, *args, **kwargs), write=False)
        return await asyncio.get_running_loop().run_in_executor(self._readers, job)

    async def write(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        job = partial(self.transact, lambda c: work(c, *args, **kwargs), write=True)
        self._writes += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._writers, job)
        finally:
            self._writes -= 1

    async def write_parts(
        self, work: Callable[[Connection, Part], T], parts: Sequence[Part]
    ) -> list[T]:
        """Write each part in order. Another write waits for one part at most.

        SQLite logs every index page that a transaction touches, which for a small one is far more
        than its rows. So parts share a transaction there for as long as no other write waits.
        """
        done: list[T] = []

        def some(connection: Connection) -> list[T]:
            results = []
            for part in parts[len(done) :]:
                results.append(work(connection, part))
                if self._writes > 1 or not self.is_sqlite:
                    break
            return results

        while len(done) < len(parts):
            done += await self.write(some)
        return done

    async def purge(self) -> None:
        """Leave no copy of deleted rows in SQLite's log. On Postgres that is autovacuum's work."""
        if self.is_sqlite:
            job = partial(empty_log, Path(self._engine.url.database or ""))
            await asyncio.get_running_loop().run_in_executor(self._writers, job)

    def close(self) -> None:
        self._readers.shutdown()
        self._writers.shutdown()
        self._engine.dispose()

    def transact(self, work: Callable[[Connection], T], *, write: bool) -> T:
        """Run one transaction on the calling thread."""
        attempt = 1
        while True:
            try:
                with (self._engine if write else self._snapshots).begin() as connection:
                    if self.is_sqlite:
                        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                    return work(connection)
            except (sa.exc.DBAPIError, OverflowError, UnicodeEncodeError) as error:
                if _code(error) == _DEADLOCK and attempt < DEADLOCK_ATTEMPTS:
                    attempt += 1
                elif meaning := _meaning(error):
                    raise meaning from error
                else:
                    raise


def _code(error: Exception) -> str | None:
    cause = getattr(error, "orig", None)
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)


def _meaning(error: Exception) -> Exception | None:
    if _code(error) in (_NO_PARENT, "SQLITE_CONSTRAINT_FOREIGNKEY"):
        return NotFound("The project was deleted.")
    if _code(error) == _TOO_LONG or isinstance(
        error, sa.exc.DataError | OverflowError | UnicodeEncodeError
    ):
        return InvalidInput("A value is too large to store, or holds a character that is no text.")
    if isinstance(error, sa.exc.OperationalError | sa.exc.InterfaceError):
        return DatabaseDown(f"The database failed: {str(error.orig).splitlines()[0]}")
    return None


def empty_log(path: Path, *, rebuild: bool = False) -> None:
    """Fold a SQLite file's log into it. `rebuild` also drops what lies in its free pages."""
    with closing(sqlite3.connect(path, timeout=30)) as connection:
        connection.executescript(f"{'VACUUM;' * rebuild} PRAGMA wal_checkpoint(TRUNCATE);")


def now(connection: Connection) -> sa.ColumnElement[float]:
    """Seconds since 1970 by the database's clock, so that replicas need not agree on the time."""
    if connection.dialect.name == "sqlite":
        return (sa.func.julianday("now", type_=sa.Double) - 2440587.5) * 86400
    return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)


def with_zone(moment: datetime) -> datetime:
    """SQLite gives back what was stored as UTC without its zone."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def insert_rows(
    connection: Connection,
    table: sa.Table,
    rows: Sequence[tuple[Any, ...]],
    *,
    replace_on: tuple[str, ...] = (),
) -> None:
    """Insert tuples in column order, less any automatic number, at the driver's own speed.

    A row that is there already stays, unless `replace_on` names the key by which to replace it.
    """
    if rows:
        mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
        connection.exec_driver_sql(_insert_sql(table, replace_on, mark), list(rows))


@cache
def _insert_sql(table: sa.Table, replace_on: tuple[str, ...], mark: str) -> str:
    names = [column.name for column in table.c if column is not table.autoincrement_column]
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in replace_on)
    conflict = f"({', '.join(replace_on)}) DO UPDATE SET {updates}" if replace_on else "DO NOTHING"
    return (
        f"INSERT INTO {table.name} ({', '.join(names)}) "
        f"VALUES ({', '.join([mark] * len(names))}) ON CONFLICT {conflict}"
    )


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `transact` begins each transaction itself
    connection.executescript(
        """PRAGMA busy_timeout = 30000; PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL; PRAGMA cache_size = -16000;
        PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"""
    )


def _migrate(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
    config = Config(attributes={"connection": connection})
    folder = str(Path(__file__).parent / "migrations")
    config.set_main_option("script_location", folder.replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise Conflict(f"A newer talkpoint wrote this data ({error}). Upgrade to it.") from error
