"""Creatives: their texts, their passages' vectors, and how many ads have each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import orjson
import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.vectors import from_bytes, to_bytes
from talkpoint_orchestrator.records import Unit, batches
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ad_creatives, ads, creatives, passages

_TEXTS = sa.select(creatives.c.id, creatives.c.text).where(
    creatives.c.project_id == sa.bindparam("project"), creatives.c.id.in_(sa.bindparam("ids"))
)
_PASSAGES = sa.select(*passages.c["creative_id", "spans", "quotable_from", "vectors"]).where(
    passages.c.project_id == sa.bindparam("project"),
    passages.c.fingerprint == sa.bindparam("fingerprint"),
    passages.c.creative_id.in_(sa.bindparam("ids")),
)


@dataclass(frozen=True)
class Corpus:
    """A project's creatives at one moment, in an order that the order of its ads cannot change."""

    ads: dict[Unit, int]
    first_ad: dict[Unit, str]
    several: list[list[Unit]]  # the units of each ad that has more than one

    def count_ads(self, units: Collection[Unit]) -> int:
        repeats = sum(max(0, sum(unit in units for unit in ad) - 1) for ad in self.several)
        return sum(self.ads[unit] for unit in units) - repeats


def corpus(connection: Connection, project_id: int) -> Corpus:
    link = ad_creatives.c
    in_project = link.project_id == project_id
    counts = sa.select(link.creative_id, link.theme, sa.func.count(), sa.func.min(link.ad_id))
    rows = sorted(
        connection.execute(counts.where(in_project).group_by(link.creative_id, link.theme))
    )
    with_second = sa.select(link.ad_id).where(in_project, link.position == 1).correlate(None)
    links = sa.select(link.ad_id, link.creative_id, link.theme).order_by(link.ad_id)
    several = connection.execute(links.where(in_project, link.ad_id.in_(with_second)))
    units = [Unit(row[0], row[1] or None) for row in rows]
    return Corpus(
        ads={unit: row[2] for unit, row in zip(units, rows, strict=True)},
        first_ad={unit: row[3] for unit, row in zip(units, rows, strict=True)},
        several=[
            [Unit(row.creative_id, row.theme or None) for row in of_ad]
            for _, of_ad in groupby(several, lambda row: row.ad_id)
        ],
    )


def last_ad(connection: Connection, project_id: int) -> int:
    """Ads are numbered as they arrive."""
    query = sa.select(sa.func.max(ads.c.number)).filter_by(project_id=project_id)
    return connection.scalar(query) or 0


def newest(connection: Connection, project_id: int, after: int, limit: int) -> list[Unit]:
    """The latest of the creatives that no ad up to number `after` has."""
    link, first = ad_creatives.c, sa.func.min(ads.c.number)
    query = sa.select(link.creative_id, link.theme).where(
        link.project_id == project_id, ads.c.project_id == project_id, ads.c.id == link.ad_id
    )
    query = query.group_by(link.creative_id, link.theme).having(first > after)
    rows = connection.execute(query.order_by(first.desc()).limit(limit))
    return [Unit(id_, theme or None) for id_, theme in rows]


def texts(connection: Connection, project_id: int, ids: Sequence[str]) -> dict[str, str]:
    parts = (connection.execute(_TEXTS, {"project": project_id, "ids": p}) for p in batches(ids))
    return {id_: text for rows in parts for id_, text in rows}


def load_passages(
    connection: Connection, project_id: int, fingerprint: str, ids: list[str]
) -> dict[str, Passages]:
    found = {}
    values = {"project": project_id, "fingerprint": fingerprint, "ids": ids}
    for id_, stored_spans, quotable_from, vectors in connection.execute(_PASSAGES, values).all():
        spans = orjson.loads(stored_spans)
        found[id_] = Passages(
            spans=spans, quotable_from=quotable_from, vectors=from_bytes(vectors, len(spans))
        )
    return found


def save_passages(
    connection: Connection, project_id: int, fingerprint: str, embedded: Mapping[str, Passages]
) -> None:
    key = project_id, fingerprint
    rows = [
        (*key, id_, orjson.dumps(one.spans).decode(), one.quotable_from, to_bytes(one.vectors))
        for id_, one in embedded.items()
    ]
    insert_rows(connection, passages, rows)


def drop_other_passages(connection: Connection, project_id: int, fingerprint: str) -> None:
    stale = (passages.c.fingerprint < fingerprint) | (passages.c.fingerprint > fingerprint)
    connection.execute(passages.delete().where(passages.c.project_id == project_id, stale))
