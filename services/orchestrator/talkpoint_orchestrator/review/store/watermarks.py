"""Marks that only rise, so that of several replicas just one takes each piece of work."""

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.review.store.tables import watermarks
from talkpoint_orchestrator.store.database import insert_rows


def get(connection: Connection, project_id: int, name: str) -> int:
    query = sa.select(watermarks.c.value).filter_by(project_id=project_id, name=name)
    return connection.scalar(query) or 0


def move(connection: Connection, project_id: int, name: str, start: int, end: int) -> bool:
    """False if the mark is no longer at `start`."""
    insert_rows(connection, watermarks, [(project_id, name, 0)])
    change = watermarks.update().filter_by(project_id=project_id, name=name, value=start)
    return bool(connection.execute(change.values(value=end)).rowcount)
