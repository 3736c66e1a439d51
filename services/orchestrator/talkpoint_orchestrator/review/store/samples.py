"""Samples, and the population that they are drawn from."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.review import Sample, SampleKind
from talkpoint_orchestrator.records import Catalogue, Unit
from talkpoint_orchestrator.review.store.tables import sample_items, samples
from talkpoint_orchestrator.store import matches
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ad_creatives, ads, in_utc


class Copies(NamedTuple):
    """The ads that have the same creatives and given theme. They are judged as one."""

    units: tuple[Unit, ...]
    ad_ids: list[str]
    matched: dict[str, float]  # the mapper's similarities, by argument, best first


class Item(NamedTuple):
    ad_id: str
    copies: int
    horizon: float | None = None  # when the next one arrived in the draw; None if there was none
    argument_id: str | None = None
    quartile: int | None = None


class Drawn(NamedTuple):
    sample: Sample
    last_ad: int
    items: list[Item]


def ads_after(connection: Connection, project_id: int, number: int) -> int:
    query = sa.select(sa.func.count()).where(ads.c.project_id == project_id, ads.c.number > number)
    return connection.execute(query).scalar_one()


def population(connection: Connection, catalogue: Catalogue, up_to: int) -> list[Copies]:
    """The ads with text up to this number."""
    link = ad_creatives.c
    query = sa.select(link.ad_id, link.creative_id, link.theme).where(
        link.project_id == catalogue.project_id,
        (ads.c.project_id == link.project_id) & (ads.c.id == link.ad_id),
        ads.c.number <= up_to,
    )
    rows = connection.execute(query.order_by(link.ad_id, link.creative_id))
    groups: dict[tuple[Unit, ...], list[str]] = {}
    for ad_id, links in groupby(rows, itemgetter(0)):
        units = tuple(Unit(id_, theme or None) for _, id_, theme in links)
        groups.setdefault(units, []).append(ad_id)
    hits = matches.load(connection, catalogue, (unit for units in groups for unit in units))
    found = []
    for units, ad_ids in groups.items():
        matched: dict[str, float] = {}
        for hit in sorted((h for u in units for h in hits.get(u, ())), key=lambda h: -h.similarity):
            matched.setdefault(hit.argument_id, hit.similarity)
        found.append(Copies(units, ad_ids, matched))
    return found


def save(connection: Connection, /, project_id: int, items: Sequence[Item], **head: Any) -> Sample:
    head |= {"project_id": project_id, "size": len(items), "created_at": datetime.now(UTC)}
    id_ = connection.execute(samples.insert().values(head).returning(samples.c.id)).scalar_one()
    rows = [(project_id, id_, position, *item) for position, item in enumerate(items)]
    insert_rows(connection, sample_items, rows)
    return Sample(id=id_, **head)


def recent(connection: Connection, project_id: int, kind: SampleKind, limit: int) -> list[Drawn]:
    """Newest first."""
    query = sa.select(samples).filter_by(project_id=project_id, kind=kind)
    items = sa.select(*sample_items.c[Item._fields]).filter_by(project_id=project_id)
    return [
        Drawn(
            Sample(**in_utc(head)),
            head.last_ad,
            [
                Item(*row)
                for row in connection.execute(
                    items.filter_by(sample_id=head.id).order_by(sample_items.c.position)
                )
            ],
        )
        for head in connection.execute(query.order_by(samples.c.id.desc()).limit(limit)).all()
    ]
