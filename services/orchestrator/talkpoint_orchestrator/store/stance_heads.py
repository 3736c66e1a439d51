"""The stance heads that label ads as they are mapped: one for each project and label column."""

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import metadata, project_column

stance_heads = sa.Table(
    "stance_heads",
    metadata,
    project_column(),
    sa.Column("label_column", sa.Text, primary_key=True),
    sa.Column("job_id", sa.Text, nullable=False),
    sa.Column("head", sa.Text, nullable=False),
)


def save(connection: Connection, project_id: int, column: str, job_id: str, head: str) -> None:
    row = project_id, column, job_id, head
    insert_rows(connection, stance_heads, [row], replace_on=("project_id", "label_column"))


def delete(connection: Connection, project_id: int, column: str) -> bool:
    query = stance_heads.delete().filter_by(project_id=project_id, label_column=column)
    return bool(connection.execute(query).rowcount)


def job_ids(connection: Connection) -> set[str]:
    return set(connection.scalars(sa.select(stance_heads.c.job_id)))


def every(connection: Connection) -> list[tuple[int, str, str, str]]:
    return [(*row,) for row in connection.execute(sa.select(stance_heads))]
