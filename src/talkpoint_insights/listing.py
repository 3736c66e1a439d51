"""The ads behind a figure, and the values that a filter can take."""

from typing import NamedTuple

import polars as pl

from talkpoint_core.contracts.analyses import NONE, AdQuery, Facets, Value
from talkpoint_insights.selection import Selection
from talkpoint_insights.snapshot import Snapshot

MOST_VALUES = 200
MOST_COLUMNS = 100
MOST_LABELS = 50

_LAST = 10**17
_DAY = pl.col("day").cast(pl.Int64)
_RANKS = {
    "impressions": -(pl.col("impressions") * pl.col("part") * 100).clip(upper_bound=_LAST),
    "newest": -_DAY,
    "oldest": _DAY,
    "similarity": -pl.col("similarity") * 1e6,
}


class Listing(NamedTuple):
    total: int
    ads: list[tuple[str, float, int]]  # id, part of delivery, copies
    next_cursor: str | None


def listing(snapshot: Snapshot, query: AdQuery) -> Listing:
    """The cursor names a place in the order, so ads that arrive meanwhile shift no page."""
    selection = Selection(snapshot, query)
    best = selection.claims.group_by("ad").agg(pl.max("similarity"))
    ads = selection.base.join(best, "ad", "inner" if query.theme or query.argument else "left")
    rank = _RANKS[query.sort].cast(pl.Int64).fill_null(_LAST)
    ads = ads.select("id", "part", "ad", "creative", rank=rank, copies=pl.len().over("creative"))
    ads = ads.sort("rank", "ad")
    if query.distinct:
        ads = ads.unique("creative", keep="first", maintain_order=True)
    total = len(ads)
    if query.cursor:
        place, number = map(int, query.cursor.split("_"))
        rank = pl.col("rank")
        ads = ads.filter((rank > place) | ((rank == place) & (pl.col("ad") > number)))
    page = ads.head(query.limit)
    cursor = f"{page['rank'][-1]}_{page['ad'][-1]}" if len(ads) > query.limit else None
    return Listing(total, page.select("id", "part", "copies").rows(), cursor)


def facets(snapshot: Snapshot) -> Facets:
    ads = snapshot.with_text
    demographics, regions, cells = (
        table.join(ads, "ad", "semi") if len(ads) < len(snapshot.ads) else table
        for table in (snapshot.demographics, snapshot.regions, snapshot.cells)
    )
    columns = {
        name: _commonest(cells.filter(column=name), "value")
        for name in snapshot.columns[:MOST_COLUMNS]
    }
    first_day, last_day = ads.select(first=pl.min("day"), last=pl.max("day")).row(0)
    return Facets(
        ads=len(ads),
        first_day=first_day,
        last_day=last_day,
        funders=_commonest(ads, "funder"),
        pages=_commonest(ads, "page"),
        themes=_commonest(snapshot.claims, "theme", repeats=True),
        ages=_commonest(demographics, "age", repeats=True),
        genders=_commonest(demographics, "gender", repeats=True),
        regions=_commonest(regions, "region"),
        columns=columns,
        label_columns=[name for name, values in columns.items() if 1 < len(values) <= MOST_LABELS],
    )


def _commonest(table: pl.DataFrame, name: str, *, repeats: bool = False) -> list[Value]:
    counts = table.group_by(name).agg(ads=pl.n_unique("ad") if repeats else pl.len())
    top = counts.filter(pl.col(name) != NONE).sort("ads", name, descending=[True, False])
    return [Value(value=value, ads=ads) for value, ads in top.head(MOST_VALUES).iter_rows()]
