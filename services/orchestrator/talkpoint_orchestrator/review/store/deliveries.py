"""How far each webhook target has taken each project's feed."""

import time
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.review.store.tables import deliveries
from talkpoint_orchestrator.store.database import insert_rows


class Delivery(NamedTuple):
    delivered: int = 0
    failures: int = 0
    due: float = 0
    error: str | None = None


def get(connection: Connection, project_id: int, target: str) -> Delivery:
    query = sa.select(*deliveries.c[Delivery._fields])
    row = connection.execute(query.filter_by(project_id=project_id, target=target)).first()
    return Delivery(*row) if row else Delivery()


def update(
    connection: Connection, project_id: int, target: str, seen: Delivery, wait: float
) -> Delivery | None:
    """Store it, and keep other replicas off for `wait` seconds. None if one has taken over."""
    insert_rows(connection, deliveries, [(project_id, target, *Delivery())])
    after = seen._replace(due=time.time() + wait)
    change = deliveries.update().filter_by(project_id=project_id, target=target, due=seen.due)
    return after if connection.execute(change.values(after._asdict())).rowcount else None
