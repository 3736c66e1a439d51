"""A backup is one SQLite file, whichever database it came from or goes to."""

import shutil
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.errors import Conflict, InvalidInput, NotFound
from talkpoint_orchestrator.settings import OrchestratorSettings
from talkpoint_orchestrator.store.database import Database, with_zone
from talkpoint_orchestrator.store.operations_tables import (
    api_keys,
    deletions,
    idempotent_requests,
    replicas,
)
from talkpoint_orchestrator.store.tables import ads, jobs, metadata, projects

ROWS_AT_ONCE = 1000

_PASSING = {deletions, idempotent_requests, replicas}


def back_up(settings: OrchestratorSettings, file: Path) -> int:
    """Copy one moment of the data, while servers go on. Return the number of ads."""
    if file.exists():
        raise Conflict(f"{file} exists. Give the backup a new name.")
    url = settings.sql_url("talkpoint")
    if not settings.database_url and not Path(sa.make_url(url).database or "").exists():
        raise NotFound(f"{settings.data_dir} holds no talkpoint data.")
    with tempfile.TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
        (unfinished := Path(folder, "backup")).touch(0o600)
        count = _between(url, f"sqlite:///{unfinished}", _copy)
        unfinished.rename(file)
    return count


def restore(settings: OrchestratorSettings, file: Path) -> int:
    """Fill a database that has no projects, all or nothing. Return the number of ads."""
    with tempfile.TemporaryDirectory(dir=settings.folder("run")) as folder:
        copy = shutil.copyfile(file, Path(folder, "backup"))  # an older backup is migrated
        if not _is_backup(url := f"sqlite:///{copy}"):
            raise InvalidInput(f"{file} is not a talkpoint backup, or it is damaged.")
        return _between(url, settings.sql_url("talkpoint"), _restore)


def _is_backup(url: str) -> bool:
    try:
        with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
            intact = connection.scalar(sa.text("PRAGMA quick_check")) == "ok"
            return intact and sa.inspect(connection).has_table("alembic_version")
    except sa.exc.DatabaseError:
        return False


def _between(source: str, target: str, work: Callable[[Connection, Connection], int]) -> int:
    import_module("talkpoint_orchestrator.app")  # each feature adds its tables when it is imported
    with closing(Database.open(source)) as old, closing(Database.open(target)) as new:
        return new.transact(lambda into: old.transact(partial(work, into), write=False), write=True)


def _copy(target: Connection, source: Connection) -> int:
    for table in metadata.sorted_tables:
        if table not in _PASSING:
            keys = table.c.keys()
            moments = [column.key for column in table.c if isinstance(column.type, sa.DateTime)]
            query = sa.select(table).execution_options(yield_per=ROWS_AT_ONCE)
            for batch in source.execute(query).partitions():
                rows = [dict(zip(keys, row, strict=True)) for row in batch]
                for row in rows:
                    row |= {key: with_zone(row[key]) for key in moments if row[key]}
                target.execute(table.insert(), rows)
    return target.execute(sa.select(sa.func.count()).select_from(ads)).scalar_one()


def _restore(target: Connection, source: Connection) -> int:
    if target.scalar(sa.select(projects.c.id)) or target.scalar(sa.select(api_keys.c.id)):
        raise Conflict("This database has projects or keys already. Restore into an empty one.")
    count = _copy(target, source)
    waiting = jobs.c.status.in_(["queued", "running", "paused"]) & (jobs.c.kind == "import")
    error = "A backup holds no uploads. Send the file again."
    target.execute(jobs.update().where(waiting).values(status="failed", error=error))
    if target.dialect.name == "postgresql":
        for table in metadata.sorted_tables:
            if (number := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, number.name)
                target.execute(sa.select(sa.func.setval(sequence, sa.func.max(number))))
    return count
