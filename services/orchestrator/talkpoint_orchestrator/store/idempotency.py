"""Requests that came with an `Idempotency-Key`, and their answers."""

from contextvars import ContextVar
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.errors import Conflict
from talkpoint_orchestrator.store import projects
from talkpoint_orchestrator.store.database import now
from talkpoint_orchestrator.store.operations_tables import idempotent_requests as requests

KEPT_SECONDS = 24 * 3600

# The request being answered. A job that it starts is noted in the job's own transaction.
current: ContextVar[str | None] = ContextVar("idempotent_request", default=None)


class Earlier(NamedTuple):
    """An answer, or just the job that a request started before its replica died."""

    digest: str | None
    job_id: str | None
    status: int | None
    body: bytes | None


def claim(connection: Connection, id_: str, project: str, lease: float) -> Earlier | None:
    """Return what an earlier request left. Without one, this request may run."""
    project_id = projects.get(connection, project).id
    projects.hold(connection, project_id)
    columns = requests.c["digest", "job_id", "status", "body"]
    query = sa.select(*columns, now(connection) - requests.c.seen_at).where(requests.c.id == id_)
    if row := connection.execute(query).first():
        earlier, age = Earlier(*row[:-1]), row[-1]
        if earlier.status or earlier.job_id:
            return earlier
        if age < lease:
            raise Conflict("A request with this Idempotency-Key is still running. Retry shortly.")
        update(connection, id_)
    else:
        values = {"id": id_, "project_id": project_id, "seen_at": now(connection)}
        connection.execute(requests.insert().values(values))
    return None


def update(connection: Connection, /, id_: str, **values: Any) -> None:
    """Also renews the claim."""
    change = requests.update().filter_by(id=id_).values(seen_at=now(connection), **values)
    connection.execute(change)


def release(connection: Connection, id_: str) -> None:
    connection.execute(requests.delete().filter_by(id=id_, job_id=None, status=None))


def drop_expired(connection: Connection) -> None:
    connection.execute(requests.delete().where(requests.c.seen_at < now(connection) - KEPT_SECONDS))
