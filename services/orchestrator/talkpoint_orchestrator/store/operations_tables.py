"""The tables of keys, idempotent requests, replicas and deletions."""

import sqlalchemy as sa

from talkpoint_orchestrator.store.tables import metadata, project_column

api_keys = sa.Table(
    "api_keys",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("project_id", sa.Integer, sa.ForeignKey("projects.id")),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
)

# Times in these tables are seconds by the database's clock, which all replicas share.
idempotent_requests = sa.Table(
    "idempotent_requests",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    project_column(primary_key=False),
    sa.Column("seen_at", sa.Double, nullable=False),
    sa.Column("digest", sa.Text),
    sa.Column("job_id", sa.Text),
    sa.Column("status", sa.Integer),
    sa.Column("body", sa.LargeBinary),
    sa.Index("idempotent_requests_by_age", "seen_at"),
)

replicas = sa.Table(
    "replicas",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("uploads", sa.Text, nullable=False),
    sa.Column("seen_at", sa.Double, nullable=False),
)

# A row for each deletion and nothing about it: a new one tells replicas to empty their caches.
deletions = sa.Table(
    "deletions",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
)
