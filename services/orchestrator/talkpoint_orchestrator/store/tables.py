"""The tables. A change here needs a migration in `migrations/versions/`."""

from typing import Any

import sqlalchemy as sa

from talkpoint_orchestrator.store.database import with_zone

metadata = sa.MetaData()


def project_column(*, primary_key: bool = True) -> sa.Column[Any]:
    project = sa.ForeignKey("projects.id")
    return sa.Column("project_id", sa.Integer, project, primary_key=primary_key, nullable=False)


def in_utc(row: sa.Row[Any]) -> dict[str, Any]:
    """A row's values, with `created_at` in UTC."""
    return {**row._mapping, "created_at": with_zone(row.created_at)}


projects = sa.Table(
    "projects",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("preset", sa.Text, nullable=False),
    sa.Column("catalogue_version", sa.Integer, nullable=False),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sqlite_autoincrement=True,
)

ads = sa.Table(
    "ads",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    project_column(primary_key=False),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("theme", sa.Text),
    sa.Column("funder", sa.Text),
    sa.Column("page_name", sa.Text),
    sa.Column("start_date", sa.Date),
    sa.Column("end_date", sa.Date),
    sa.Column("currency", sa.Text),
    sa.Column("spend_lower", sa.Double),
    sa.Column("spend_upper", sa.Double),
    sa.Column("impressions_lower", sa.Double),
    sa.Column("impressions_upper", sa.Double),
    sa.Column("demographics", sa.Text),
    sa.Column("regions", sa.Text),
    sa.Column("columns", sa.Text, key="own_columns"),
    # The project's, when the ad or a judgement on it last changed. Analyses read only what is new.
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.UniqueConstraint("project_id", "id", name="ads_by_id"),
    sa.Index("ads_in_order", "project_id", "number"),
    sa.Index("ads_by_revision", "project_id", "revision"),
    sqlite_autoincrement=True,
)

creatives = sa.Table(
    "creatives",
    metadata,
    project_column(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("text", sa.Text, nullable=False),
)

# The theme repeats the ad's, with '' for none, so that mapping and counting skip the wide table.
ad_creatives = sa.Table(
    "ad_creatives",
    metadata,
    project_column(),
    sa.Column("ad_id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("creative_id", sa.Text, nullable=False),
    sa.Column("theme", sa.Text, nullable=False),
    sqlite_with_rowid=False,
)

# One row holds all of a creative's passages: spans as JSON, vectors as little-endian float32.
passages = sa.Table(
    "passages",
    metadata,
    project_column(),
    sa.Column("fingerprint", sa.Text, primary_key=True),
    sa.Column("creative_id", sa.Text, primary_key=True),
    sa.Column("spans", sa.Text, nullable=False),
    sa.Column("quotable_from", sa.Integer, nullable=False),
    sa.Column("vectors", sa.LargeBinary, nullable=False),
)

catalogues = sa.Table(
    "catalogues",
    metadata,
    project_column(),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("threshold", sa.Double, nullable=False),
    sa.Column("margin", sa.Double, nullable=False),
    sa.Column("top_k", sa.Integer, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("job_id", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("changes", sa.JSON, nullable=False, server_default="[]"),
)

# A retired argument has an empty vector. `current_id` is the live argument that an id stands for.
arguments = sa.Table(
    "arguments",
    metadata,
    project_column(),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("theme", sa.Text),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("threshold", sa.Double, nullable=False),
    sa.Column("vector", sa.LargeBinary, nullable=False),
    sa.Column("calibration", sa.Text),
    sa.Column("guarded", sa.Boolean, nullable=False, server_default=sa.true()),
    sa.Column("status", sa.Text, nullable=False, server_default="live"),
    sa.Column("review", sa.Text, nullable=False, server_default="unreviewed"),
    sa.Column("successors", sa.Text, nullable=False, server_default=""),
    sa.Column("current_id", sa.Text),
)

# A no has a row for each of the ad's creatives, and a yes has one for the nearest.
judgements = sa.Table(
    "judgements",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    project_column(primary_key=False),
    sa.Column("ad_id", sa.Text, nullable=False),
    sa.Column("creative_id", sa.Text, nullable=False),
    sa.Column("argument_id", sa.Text, nullable=False),
    sa.Column("judge", sa.Text, nullable=False),
    sa.Column("correct", sa.Boolean, nullable=False),
    sa.Column("similarity", sa.Double, nullable=False),
    sa.Column("evidence_start", sa.Integer, nullable=False),
    sa.Column("evidence_end", sa.Integer, nullable=False),
    sa.Column("author", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    sa.Index("judgements_by_creative", "project_id", "creative_id", "argument_id"),
    sa.Index("judgements_by_ad", "project_id", "ad_id", "argument_id"),
    sqlite_autoincrement=True,
)

# A creative that was mapped and matches nothing has one row, with no argument.
matches = sa.Table(
    "matches",
    metadata,
    project_column(),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("creative_id", sa.Text, primary_key=True),
    sa.Column("theme", sa.Text, primary_key=True),
    sa.Column("rank", sa.Integer, primary_key=True),
    sa.Column("argument_id", sa.Text),
    sa.Column("similarity", sa.Double),
    sa.Column("evidence_start", sa.Integer),
    sa.Column("evidence_end", sa.Integer),
    sqlite_with_rowid=False,
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    project_column(primary_key=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("cancellable", sa.Boolean, nullable=False),
    sa.Column("progress", sa.Double, nullable=False),
    sa.Column("stage", sa.Text, nullable=False),
    sa.Column("result", sa.JSON(none_as_null=True)),
    sa.Column("error", sa.Text),
    sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
)
