"""Deletes an ad or a project from every table, found by the names of its columns."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.errors import Conflict, NotFound
from talkpoint_orchestrator.redaction import DELETED, Redaction, fold
from talkpoint_orchestrator.review.store.tables import events, proposals
from talkpoint_orchestrator.store import ads as ad_store
from talkpoint_orchestrator.store import judgements, matches, projects, tables
from talkpoint_orchestrator.store.jobs import ACTIVE
from talkpoint_orchestrator.store.operations_tables import deletions, idempotent_requests
from talkpoint_orchestrator.store.tables import ad_creatives, ads, creatives, jobs, metadata

# The columns, in any table, that hold a sentence or a document and so can quote an ad.
_SENTENCES = {"text", "reason", "error"}
_DOCUMENTS = {"origin"}  # JSON in a text column
_DIGESTS_OF_ADS = ("map", "entities")  # kinds of job whose whole result is made of ads' words


def count(connection: Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(deletions.c.number))) or 0


def stop_jobs(connection: Connection, project_id: int) -> None:
    """Cancel the project's jobs, however far they are."""
    unfinished = jobs.update().filter_by(project_id=project_id)
    unfinished = unfinished.where(jobs.c.status.in_([*ACTIVE, "paused"]))
    connection.execute(unfinished.values(status="cancelled"))


def delete_project(connection: Connection, project_id: int) -> int:
    """Return how many ads it had."""
    projects.lock(connection, project_id)
    # Postgres: also wait for the writers that only refer to the project, and keep new ones out.
    connection.execute(sa.select(tables.projects.c.id).filter_by(id=project_id).with_for_update())
    counts = {
        table: connection.execute(table.delete().filter_by(project_id=project_id)).rowcount
        for table in _of_projects()
    }
    connection.execute(tables.projects.delete().filter_by(id=project_id))
    _note(connection)
    return counts[ads]


def plan_ad(connection: Connection, project_id: int, ad_id: str) -> Redaction:
    """What would go with the ad: the creatives that no other ad has, and quotes of them."""
    if not ad_store.get(connection, project_id, [ad_id]):
        raise NotFound("The project has no ad with this id.")
    busy = sa.select(jobs.c.id).filter_by(project_id=project_id).where(jobs.c.status.in_(ACTIVE))
    if job_id := connection.scalar(busy):
        raise Conflict(f"The job {job_id} may be reading this ad. Wait for it, or cancel it.")
    link = ad_creatives.c
    own = sa.select(link.creative_id).filter_by(project_id=project_id, ad_id=ad_id)
    ids = set(connection.scalars(own))
    others = sa.select(link.creative_id).distinct().filter_by(project_id=project_id)
    ids -= set(connection.scalars(others.where(link.ad_id != ad_id, link.creative_id.in_(ids))))
    in_project = sa.select(creatives.c.id, creatives.c.text).filter_by(project_id=project_id)
    texts = {r.id: r.text for r in connection.execute(in_project.where(creatives.c.id.in_(ids)))}
    redaction = Redaction(ad_id, texts)
    # A sentence that another ad has too, or that a user wrote, is not this ad's alone.
    for _, _, value in _quotable(connection, project_id):
        redaction.find_quotes(value)
    if folded := {quote: fold(quote) for quote in redaction.quotes}:
        for other in connection.execute(in_project.where(creatives.c.id.not_in(ids))):
            text = fold(other.text)
            redaction.quotes -= {quote for quote, passage in folded.items() if passage in text}
    written = sa.select(*tables.arguments.c["text", "origin"]).filter_by(project_id=project_id)
    for row in connection.execute(written.where(tables.arguments.c.text.in_(redaction.quotes))):
        if orjson.loads(row.origin)["writer"] == "user":
            redaction.quotes.discard(row.text)
    return redaction


def delete_ad(connection: Connection, project_id: int, ad_id: str) -> Redaction:
    project = projects.lock(connection, project_id)
    redaction = plan_ad(connection, project_id, ad_id)
    gone = list(redaction.creatives)
    judgements.touch_copies(connection, project_id, ad_id=ad_id)
    worded = sa.select(tables.arguments.c.id).filter_by(project_id=project_id)
    quoting = set(connection.scalars(worded.where(tables.arguments.c.text.in_(redaction.quotes))))
    # Earlier versions hold such an argument as live, with the sentence's vector.
    earlier = tables.arguments.update().filter_by(project_id=project_id, status="live")
    earlier = earlier.where(tables.arguments.c.text.in_(redaction.quotes))
    if connection.execute(earlier.values(status="withdrawn", vector=b"", current_id=None)).rowcount:
        # Their matches no longer follow from them, so none may be carried over.
        matches.drop_earlier(connection, project_id, project.catalogue_version)
    for table in _of_projects():
        for name, values in (("ad_id", [ad_id]), ("creative_id", gone)):
            if name in table.c:
                _delete(connection, project_id, table.c[name], values)
    _delete(connection, project_id, ads.c.id, [ad_id])
    _delete(connection, project_id, creatives.c.id, gone)
    _delete(connection, project_id, jobs.c.kind, _DIGESTS_OF_ADS)
    for column, key, value in _quotable(connection, project_id, quoting):
        if (redacted := redaction.apply(value)) != value:
            stored = orjson.dumps(redacted).decode() if column.name in _DOCUMENTS else redacted
            connection.execute(column.table.update().filter_by(**key).values({column: stored}))
    wordless = proposals.update().filter_by(project_id=project_id, text=DELETED, status="open")
    connection.execute(wordless.values(status="lapsed"))
    # Kept answers quote ads. Those that started a job do not, and a repeat would start another.
    connection.execute(idempotent_requests.delete().filter_by(project_id=project_id, job_id=None))
    _note(connection)
    return redaction


def _of_projects() -> list[sa.Table]:
    return [table for table in reversed(metadata.sorted_tables) if "project_id" in table.c]


def _delete(
    connection: Connection, project_id: int, column: sa.Column[Any], values: Collection[str]
) -> None:
    in_project = column.table.delete().filter_by(project_id=project_id)
    connection.execute(in_project.where(column.in_(values)))


def _quotable(
    connection: Connection, project_id: int, arguments: Collection[str] = ()
) -> list[tuple[sa.Column[Any], dict[str, Any], Any]]:
    """The column, the row's key and the value of each cell that may quote an ad."""
    cells = []
    for table in set(_of_projects()) - {creatives}:
        for column in table.c:
            if isinstance(column.type, sa.JSON) or column.name in _SENTENCES | _DOCUMENTS:
                query = sa.select(column, *table.primary_key).filter_by(project_id=project_id)
                if table is events:  # another ad's match repeats its argument's wording
                    query = query.where(events.c.ad_id.is_(None) | events.c.subject.in_(arguments))
                elif "ad_id" in table.c:  # a row of one ad quotes no other
                    query = query.where(table.c.ad_id.is_(None))
                for value, *key in connection.execute(query):
                    parsed = orjson.loads(value) if column.name in _DOCUMENTS else value
                    names = table.primary_key.columns.keys()
                    cells.append((column, dict(zip(names, key, strict=True)), parsed))
    return cells


def _note(connection: Connection) -> None:
    connection.execute(deletions.insert().values(created_at=datetime.now(UTC)))
