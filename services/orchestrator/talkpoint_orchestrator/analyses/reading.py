"""Brings a snapshot up to date, reading only the ads that changed since it was taken."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_insights.snapshot import AD_FIELDS, Snapshot
from talkpoint_orchestrator.records import Catalogue, batches
from talkpoint_orchestrator.store import matches, projects, tables

ADS_PER_READ = 5000

_ad, _link = tables.ads.c, tables.ad_creatives.c
_FIELDS = [_ad[name].cast(sa.Text) if name == "start_date" else _ad[name] for name in AD_FIELDS]


def refresh(connection: Connection, old: Snapshot, catalogue: Catalogue) -> Snapshot:
    project_id, revision = catalogue.project_id, projects.revision(connection, catalogue.project_id)
    if (revision, catalogue.version) == (old.revision, old.catalogue_version):
        return old
    touched = _changed(project_id, old.revision)
    changed = list(connection.scalars(touched)) if len(old.ads) else []
    new = _with_ads(connection, project_id, old.without(changed), changed)
    new, unseen = _reconciled(connection, project_id, new)
    stale = {*changed, *unseen, *(old.pending["id"] if catalogue.entries else [])}
    everything = catalogue.version != old.catalogue_version or len(stale) > len(new.ads) / 2
    ids = None if everything else sorted(stale)
    return replace(
        new.with_matches(ids, *_matches(connection, catalogue, ids)),
        arguments=catalogue.arguments,
        current_ids={id_: catalogue.current_id(id_) for id_ in catalogue.every},
        catalogue_version=catalogue.version,
        revision=revision,
    )


def changed_since(connection: Connection, project_id: int, revision: int) -> int:
    touched = _changed(project_id, revision).subquery()
    return connection.execute(sa.select(sa.func.count()).select_from(touched)).scalar_one()


def _changed(project_id: int, since: int) -> sa.Select[str]:
    return sa.select(_ad.id).where(_ad.project_id == project_id, _ad.revision > since)


def _reconciled(
    connection: Connection, project_id: int, snapshot: Snapshot
) -> tuple[Snapshot, list[str]]:
    """Drop the ads that were deleted, and add those never read. Returns the ids of the latter."""
    in_project = _ad.project_id == project_id
    if connection.scalar(sa.select(sa.func.count()).where(in_project)) == len(snapshot.ads):
        return snapshot, []
    stored = list(connection.scalars(sa.select(_ad.id).where(in_project).order_by(_ad.number)))
    held = set(snapshot.ads["id"])
    unseen = [id_ for id_ in stored if id_ not in held]
    kept = snapshot.without(held.difference(stored))
    return _with_ads(connection, project_id, kept, unseen), unseen


def _with_ads(
    connection: Connection, project_id: int, snapshot: Snapshot, ids: list[str]
) -> Snapshot:
    query = sa.select(*_FIELDS).where(_ad.project_id == project_id)
    for rows in _of_ads(connection, query, _ad.id, ids):
        snapshot = snapshot.with_ads(rows)
    return snapshot


def _matches(
    connection: Connection, catalogue: Catalogue, ids: list[str] | None
) -> tuple[list[Any], list[Any]]:
    mapped = sa.exists().where(matches.of_unit(catalogue, tables.ad_creatives))
    links = sa.select(_link.ad_id, _link.creative_id, _link.position, ~mapped)
    links = links.where(_link.project_id == catalogue.project_id)
    pushed = matches.of_ads(catalogue).c
    pushes = sa.select(*pushed["ad_id", "creative_id", "argument_id", "similarity"])
    return (
        [row for rows in _of_ads(connection, links, _link.ad_id, ids) for row in rows],
        [row for rows in _of_ads(connection, pushes, pushed.ad_id, ids) for row in rows],
    )


def _of_ads(
    connection: Connection, query: Any, ad_id: sa.ColumnElement[str], ids: list[str] | None
) -> Iterator[Sequence[Any]]:
    if ids is None:
        yield connection.execute(query).all()
    for batch in batches(ids or [], ADS_PER_READ):
        yield connection.execute(query.where(ad_id.in_(batch))).all()
