"""The tables. A change here needs a migration."""

import sqlalchemy as sa

from talkpoint_orchestrator.store.tables import metadata, project_column

samples = sa.Table(
    "samples",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    project_column(primary_key=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("catalogue_version", sa.Integer, nullable=False),
    sa.Column("seed", sa.Integer, nullable=False),
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("ads", sa.Integer, nullable=False),
    sa.Column("coverage", sa.Double, nullable=False),
    sa.Column("last_ad", sa.BigInteger, nullable=False),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sqlite_autoincrement=True,
)

sample_items = sa.Table(
    "sample_items",
    metadata,
    project_column(),
    sa.Column("sample_id", sa.Integer, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("copies", sa.Integer, nullable=False),
    sa.Column("horizon", sa.Double),
    sa.Column("argument_id", sa.Text),
    sa.Column("quartile", sa.Integer),
)

# What a calibration's folds said of the creatives that they had not seen.
held_out = sa.Table(
    "held_out",
    metadata,
    project_column(),
    sa.Column("calibration", sa.Text, primary_key=True),
    sa.Column("creative_id", sa.Text, primary_key=True),
    sa.Column("argument_id", sa.Text, primary_key=True),
    sa.Column("matched", sa.Boolean, nullable=False),
)

proposals = sa.Table(
    "proposals",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    project_column(primary_key=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("theme", sa.Text),
    sa.Column("model", sa.Text),
    sa.Column("argument_id", sa.Text),
    sa.Column("author", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.UniqueConstraint("project_id", "id", name="proposals_by_id"),
    sqlite_autoincrement=True,
)

proposal_creatives = sa.Table(
    "proposal_creatives",
    metadata,
    project_column(),
    sa.Column("proposal_id", sa.Text, primary_key=True),
    sa.Column("creative_id", sa.Text, primary_key=True),
    sa.Column("similarity", sa.Double, nullable=False),
    sa.Column("evidence_start", sa.Integer, nullable=False),
    sa.Column("evidence_end", sa.Integer, nullable=False),
)

# How far the background work has come. Replicas move each mark by compare-and-set.
watermarks = sa.Table(
    "watermarks",
    metadata,
    project_column(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.BigInteger, nullable=False),
)

events = sa.Table(
    "events",
    metadata,
    project_column(),
    sa.Column("number", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("type", sa.Text, nullable=False),
    sa.Column("ad_id", sa.Text),
    sa.Column("subject", sa.Text, nullable=False),  # an argument's id, or a proposal's
    sa.Column("data", sa.JSON, nullable=False),
    sa.Column("standing", sa.Boolean, nullable=False),  # no later event has undone it
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.Index("events_by_ad", "project_id", "ad_id", "subject"),
)

deliveries = sa.Table(
    "deliveries",
    metadata,
    project_column(),
    sa.Column("target", sa.Text, primary_key=True),  # a digest, since a URL may hold a secret
    sa.Column("delivered", sa.BigInteger, nullable=False),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("due", sa.Double, nullable=False),  # in Unix seconds
    sa.Column("error", sa.Text),
)
