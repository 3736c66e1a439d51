"""The orchestrator's replicas that are alive, by their heartbeats."""

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.store.database import now
from talkpoint_orchestrator.store.operations_tables import replicas


def beat(connection: Connection, replica: str, uploads: str) -> None:
    values = {"id": replica, "uploads": uploads, "seen_at": now(connection)}
    if not connection.execute(replicas.update().filter_by(id=replica).values(values)).rowcount:
        connection.execute(replicas.insert().values(values))


def leave(connection: Connection, replica: str) -> None:
    connection.execute(replicas.delete().filter_by(id=replica))


def drop_silent(connection: Connection, seconds: float) -> None:
    connection.execute(replicas.delete().where(replicas.c.seen_at < now(connection) - seconds))


def every(connection: Connection) -> dict[str, str]:
    """The id of each replica's uploads folder, by its own."""
    return {row.id: row.uploads for row in connection.execute(sa.select(replicas))}
