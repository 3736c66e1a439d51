"""Matches, stored by creative, given theme and catalogue version."""

from collections.abc import Iterable, Mapping
from itertools import chain

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import Arguments, CountedArgument
from talkpoint_core.contracts.mapper import Hit
from talkpoint_orchestrator.records import Catalogue, Unit, batches
from talkpoint_orchestrator.store import judgements, projects, tables
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ad_creatives, matches

_match, _link = matches.c, ad_creatives.c
_HIT = _match["argument_id", "similarity", "evidence_start", "evidence_end"]
_OF_CREATIVES = (
    sa.select(_match.creative_id, _match.theme, *_HIT)
    .where(
        _match.project_id == sa.bindparam("project"),
        _match.version == sa.bindparam("version"),
        _match.creative_id.in_(sa.bindparam("ids")),
    )
    .order_by(_match.creative_id, _match.theme, _match.rank)
)


def load(
    connection: Connection, catalogue: Catalogue, units: Iterable[Unit]
) -> dict[Unit, list[Hit]]:
    """The hits of those units that have been mapped."""
    wanted = set(units)
    ids = list({unit.creative_id for unit in wanted})
    values = {"project": catalogue.project_id, "version": catalogue.version}
    found: dict[Unit, list[Hit]] = {}
    parts = (
        connection.execute(_OF_CREATIVES, values | {"ids": p}).all() for p in batches(ids, 5000)
    )
    for id_, theme, *hit in chain.from_iterable(parts):
        if (unit := Unit(id_, theme or None)) in wanted:
            hits = found.setdefault(unit, [])
            if hit[0]:
                hits.append(Hit(*hit))
    return found


def save(connection: Connection, catalogue: Catalogue, found: Mapping[Unit, list[Hit]]) -> None:
    rows = [
        (catalogue.project_id, catalogue.version, unit.creative_id, unit.theme or "", rank, *hit)
        for unit, hits in found.items()
        for rank, hit in enumerate(hits or [(None,) * 4])
    ]
    projects.lock(connection, catalogue.project_id)
    insert_rows(connection, matches, rows)


def unmapped(connection: Connection, catalogue: Catalogue) -> list[Unit]:
    query = sa.select(_link.creative_id, _link.theme).distinct().order_by(_link.creative_id)
    units = query.where(_link.project_id == catalogue.project_id).subquery()
    mapped = sa.exists().where(of_unit(catalogue, units))
    rows = connection.execute(sa.select(units).where(~mapped))
    return [Unit(id_, theme or None) for id_, theme in rows]


def unmatched(connection: Connection, catalogue: Catalogue) -> list[Unit]:
    """The mapped creatives of the ads that push no argument, judgements included."""
    links = ad_creatives.join(matches, of_unit(catalogue, ad_creatives))
    query = sa.select(_link.creative_id, _link.theme).select_from(links).distinct()
    query = query.where(_link.project_id == catalogue.project_id)
    # EXCEPT, because NOT IN is quadratic on Postgres once its list outgrows the work memory.
    every = sa.select(tables.ads.c.id).filter_by(project_id=catalogue.project_id)
    silent = every.except_(sa.select(of_ads(catalogue).c.ad_id))
    rows = connection.execute(query.where(_link.ad_id.in_(silent)))
    return [Unit(id_, theme or None) for id_, theme in sorted(rows)]


def earlier_version(connection: Connection, catalogue: Catalogue) -> int:
    """The oldest version before this one that still has matches, or 0."""
    oldest = sa.select(sa.func.min(_match.version)).filter_by(project_id=catalogue.project_id)
    return connection.scalar(oldest.where(_match.version < catalogue.version)) or 0


def drop_earlier(connection: Connection, project_id: int, version: int) -> None:
    earlier = (_match.project_id == project_id) & (_match.version < version)
    connection.execute(matches.delete().where(earlier))


def carry_over(connection: Connection, catalogue: Catalogue) -> None:
    """Give a version the matches of the one before it, which has the same index."""
    columns = [sa.literal(catalogue.version) if c is _match.version else c for c in _match]
    before = sa.select(*columns).where(
        _match.project_id == catalogue.project_id, _match.version == catalogue.version - 1
    )
    connection.execute(matches.insert().from_select(list(_match), before))


def of_ads(catalogue: Catalogue) -> sa.Subquery:
    """A row for each stored ad, creative of it and argument that it pushes there."""
    links = ad_creatives.join(matches, of_unit(catalogue, ad_creatives))
    mapped = sa.select(_link.ad_id, _link.creative_id, *_HIT).select_from(links)
    mapped = mapped.where(_link.project_id == catalogue.project_id, _match.argument_id.is_not(None))
    verdicts = judgements.standing(catalogue.project_id, catalogue.version)
    judged = verdicts.selected_columns
    is_mapped = sa.exists().where(
        of_unit(catalogue, ad_creatives), _match.argument_id == judged.argument_id
    )
    added = verdicts.with_only_columns(*(judged[column.name] for column in mapped.selected_columns))
    return sa.union_all(
        mapped.where(judgements.upholds(catalogue, _match.argument_id)),
        added.where(judged.correct, ~is_mapped),
    ).subquery()


def count(connection: Connection, catalogue: Catalogue) -> Arguments:
    """The catalogue's arguments, each with the ads and creatives that push it."""
    pushed = of_ads(catalogue).c
    pushing = sa.func.count(pushed.ad_id.distinct())
    each = sa.select(pushed.argument_id, pushing, sa.func.count(pushed.creative_id.distinct()))
    rows = connection.execute(each.group_by(pushed.argument_id))
    counts = {id_: {"ads": ads, "creatives": creatives} for id_, ads, creatives in rows}
    first = of_unit(catalogue, ad_creatives) & (_match.rank == 0)
    ads = sa.func.count(_link.ad_id.distinct())
    totals = sa.select(ads, ads.filter(_match.rank.is_(None)))
    totals = totals.select_from(ad_creatives.outerjoin(matches, first))
    with_text, pending = connection.execute(
        totals.where(_link.project_id == catalogue.project_id)
    ).one()
    return Arguments(
        catalogue_version=catalogue.version,
        threshold=catalogue.threshold,
        ads_with_text=with_text,
        ads_matched=connection.execute(sa.select(pushing)).scalar_one(),
        ads_pending=pending,
        arguments=[
            CountedArgument(
                **dict(entry.argument),
                threshold=entry.threshold,
                calibrated=bool(entry.calibration),
                **counts.get(entry.argument.id, {"ads": 0, "creatives": 0}),
            )
            for entry in catalogue.entries
        ],
    )


def of_unit(catalogue: Catalogue, unit: sa.FromClause) -> sa.ColumnElement[bool]:
    return sa.and_(
        _match.project_id == catalogue.project_id,
        _match.version == catalogue.version,
        _match.creative_id == unit.c.creative_id,
        _match.theme == unit.c.theme,
    )
