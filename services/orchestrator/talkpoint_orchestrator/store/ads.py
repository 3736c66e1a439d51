"""Ads, and which creatives each has."""

from collections.abc import Sequence
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_orchestrator.records import batches, creative_id
from talkpoint_orchestrator.store import projects
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ad_creatives, ads, creatives

_FIGURES = [field.name for field in fields(Ad)][2:]
_RANGES = [("spend_lower", "spend_upper"), ("impressions_lower", "impressions_upper")]
_after_dates = attrgetter(*_FIGURES[_FIGURES.index("end_date") + 1 :])

_IN_PROJECT = sa.select(ads).where(ads.c.project_id == sa.bindparam("project"))
_BY_IDS = _IN_PROJECT.where(ads.c.id.in_(sa.bindparam("ids")))
_TEXTS = (
    sa.select(ad_creatives.c.ad_id, creatives.c.text)
    .join(
        creatives,
        (creatives.c.project_id == ad_creatives.c.project_id)
        & (creatives.c.id == ad_creatives.c.creative_id),
    )
    .where(
        ad_creatives.c.project_id == sa.bindparam("project"),
        ad_creatives.c.ad_id.in_(sa.bindparam("ids")),
    )
    .order_by(ad_creatives.c.ad_id, ad_creatives.c.position)
)


class Saved(NamedTuple):
    outcome: Literal["new", "updated", "duplicate"]
    before: Ad | None
    after: Ad


def save(connection: Connection, project_id: int, incoming: Sequence[Ad]) -> list[Saved]:
    """Store the ads in order. A known id takes the figures that are given and keeps every text."""
    revision = projects.next_revision(connection, project_id)
    known = get(connection, project_id, [ad.id for ad in incoming])
    changed: dict[str, Ad] = {}
    saved = []
    for ad in incoming:
        before = known.get(ad.id)
        after = known[ad.id] = _merge(before, ad) if before else ad
        if after == before:
            saved.append(Saved("duplicate", before, after))
        else:
            changed[ad.id] = after
            saved.append(Saved("updated" if before else "new", before, after))
    _write(connection, project_id, revision, list(changed.values()))
    return saved


def get(connection: Connection, project_id: int, ids: Sequence[str]) -> dict[str, Ad]:
    found: dict[str, Ad] = {}
    for batch in batches(ids, 5000):
        rows = connection.execute(_BY_IDS, {"project": project_id, "ids": batch}).all()
        found |= {ad.id: ad for ad in _with_texts(connection, project_id, rows)}
    return found


def page(
    connection: Connection, project_id: int, after: int, limit: int
) -> tuple[list[Ad], int | None]:
    """Ads in the order they arrived, and the `after` of the next page if there may be one."""
    query = _IN_PROJECT.where(ads.c.number > after).order_by(ads.c.number).limit(limit)
    rows = connection.execute(query, {"project": project_id}).all()
    return _with_texts(connection, project_id, rows), rows[-1][0] if len(rows) == limit else None


def _with_texts(connection: Connection, project_id: int, rows: Sequence[Any]) -> list[Ad]:
    texts: dict[str, list[str]] = {row[2]: [] for row in rows}
    if texts:
        for ad_id, text in connection.execute(_TEXTS, {"project": project_id, "ids": list(texts)}):
            texts[ad_id].append(text)
    return [Ad(row[2], tuple(texts[row[2]]), *row[3:-1]) for row in rows]


def _merge(old: Ad, new: Ad) -> Ad:
    if old == new:
        return old
    given = {name: value for name in _FIGURES if (value := getattr(new, name)) is not None}
    for bounds in _RANGES:  # a range is replaced whole, so that an open end stays open
        if given.keys() & bounds:
            given |= {name: getattr(new, name) for name in bounds}
    if old.columns and new.columns:
        stored = orjson.loads(old.columns)
        merged = stored | orjson.loads(new.columns)
        given["columns"] = old.columns if merged == stored else orjson.dumps(merged).decode()
    return replace(old, texts=tuple(dict.fromkeys(old.texts + new.texts)), **given)


def _write(connection: Connection, project_id: int, revision: int, changed: list[Ad]) -> None:
    ids = {text: creative_id(text) for text in {text for ad in changed for text in ad.texts}}
    rows = [
        (
            project_id,
            ad.id,
            ad.theme,
            ad.funder,
            ad.page_name,
            ad.start_date and ad.start_date.isoformat(),
            ad.end_date and ad.end_date.isoformat(),
            *_after_dates(ad),
            revision,
        )
        for ad in changed
    ]
    links = [
        (project_id, ad.id, position, ids[text], ad.theme or "")
        for ad in changed
        for position, text in enumerate(ad.texts)
    ]
    insert_rows(connection, ads, rows, replace_on=("project_id", "id"))
    insert_rows(connection, creatives, [(project_id, id_, text) for text, id_ in ids.items()])
    insert_rows(connection, ad_creatives, links, replace_on=("project_id", "ad_id", "position"))
