"""The revision at which each ad last changed, so that the analyses read only what is new."""

from collections.abc import Iterable

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.store.tables import metadata

ad_revisions = sa.Table(
    "ad_revisions",
    metadata,
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id"), primary_key=True),
    sa.Column("ad_id", sa.Text, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Index("ad_revisions_in_order", "project_id", "revision"),
    sqlite_with_rowid=False,
)

_TOUCH = """INSERT INTO ad_revisions SELECT id, ?, revision FROM projects WHERE id = ?
ON CONFLICT (project_id, ad_id) DO UPDATE SET revision = excluded.revision"""


def touch(connection: Connection, project_id: int, ad_ids: Iterable[str]) -> None:
    """Record that these ads, or the judgements on them, changed. Call `projects.lock` first."""
    if rows := [(ad_id, project_id) for ad_id in ad_ids]:
        mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
        connection.exec_driver_sql(_TOUCH.replace("?", mark), rows)


def since(project_id: int, revision: int) -> sa.Select[str]:
    row = ad_revisions.c
    return sa.select(row.ad_id).where(row.project_id == project_id, row.revision > revision)
