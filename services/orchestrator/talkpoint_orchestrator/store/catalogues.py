"""Catalogue versions. One that is written never changes."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument, Origin
from talkpoint_core.contracts.review import Version, Versions
from talkpoint_core.errors import NotFound
from talkpoint_core.vectors import from_bytes, to_bytes
from talkpoint_orchestrator.records import Catalogue, Entry, Note
from talkpoint_orchestrator.store import projects
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import arguments, catalogues, in_utc
from talkpoint_orchestrator.store.tables import projects as projects_table


def load(connection: Connection, project_id: int, version: int) -> Catalogue:
    key = {"project_id": project_id, "version": version}
    head = connection.execute(sa.select(catalogues).filter_by(**key)).first()
    if head is None:
        raise NotFound(f"The catalogue has no version {version}.")
    query = sa.select(arguments).filter_by(**key).order_by(arguments.c.position)
    rows = connection.execute(query).all()
    entries = [
        Entry(_argument(r), r.threshold, from_bytes(r.vector, 1)[0], r.calibration, r.guarded)
        for r in rows
        if r.status == "live"
    ]
    retired = [_argument(row) for row in rows if row.status != "live"]
    settings = head.fingerprint, head.threshold, head.margin, head.top_k
    return Catalogue(project_id, version, *settings, entries, retired)


def append(connection: Connection, catalogue: Catalogue, note: Note, changes: list[str]) -> bool:
    """Write the version and make it live. False if another writer took its number first."""
    project_id, version = key = catalogue.project_id, catalogue.version
    if projects.lock(connection, project_id).catalogue_version != version - 1:
        return False
    connection.execute(
        catalogues.insert().values(
            project_id=project_id,
            version=version,
            fingerprint=catalogue.fingerprint,
            threshold=catalogue.threshold,
            margin=catalogue.margin,
            top_k=catalogue.top_k,
            created_at=datetime.now(UTC),
            changes=changes,
            **note._asdict(),
        )
    )
    rows = [
        (*key, one.id, position, *_row(catalogue, one))
        for position, one in enumerate(catalogue.every.values())
    ]
    insert_rows(connection, arguments, rows)
    live = projects_table.update().filter_by(id=project_id).values(catalogue_version=version)
    connection.execute(live)
    return True


def history(connection: Connection, project_id: int, before: int | None, limit: int) -> Versions:
    query = sa.select(catalogues).filter_by(project_id=project_id)
    if before:
        query = query.where(catalogues.c.version < before)
    rows = connection.execute(query.order_by(catalogues.c.version.desc()).limit(limit))
    versions = [Version(**in_utc(row)) for row in rows]
    more = versions and versions[-1].version > 1
    return Versions(versions=versions, next_cursor=str(versions[-1].version) if more else None)


def _argument(row: sa.Row[Any]) -> Argument:
    return Argument(
        id=row.id,
        text=row.text,
        theme=row.theme,
        origin=Origin.model_validate_json(row.origin),
        status=row.status,
        review=row.review,
        successors=row.successors.split(),
    )


def _row(catalogue: Catalogue, one: Argument) -> tuple[object, ...]:
    fit: tuple[object, ...] = catalogue.threshold, b"", None, True
    if entry := catalogue.entry.get(one.id):
        fit = entry.threshold, to_bytes(entry.vector), entry.calibration, entry.guarded
    standing = one.status, one.review, " ".join(one.successors), catalogue.current_id(one.id)
    return one.text, one.theme, one.origin.model_dump_json(), *fit, *standing
