"""Who pushes which argument, with how many ads, and for how much."""

import polars as pl

from talkpoint_core.contracts.analyses import Accounting, AccountingQuery, AccountingRow
from talkpoint_core.errors import InvalidInput
from talkpoint_insights import tallies
from talkpoint_insights.selection import OVERLAP, Selection
from talkpoint_insights.snapshot import Snapshot

MOST_GROUPINGS = 3
WHOLE_AD = "An ad's whole spend and impressions count under each argument that it pushes."


def accounting(snapshot: Snapshot, query: AccountingQuery) -> Accounting:
    if len(query.by) > MOST_GROUPINGS:
        raise InvalidInput(f"Group by {MOST_GROUPINGS} things at most.")
    selection = Selection(snapshot, query)
    keys = [f"key{number}" for number in range(len(query.by))]
    members = selection.members(query.by)
    ranked = _ranked(members, keys, query.sort)
    start = int(query.cursor)
    page = ranked.select(keys).slice(start, query.limit)
    found = tallies.tally(members.join(page.lazy(), keys, "semi"), keys)
    base = tallies.total(selection.whole_base())
    pushing = selection.claims.lazy().drop_nulls("argument").select("ad", "creative")
    overlap = [OVERLAP, WHOLE_AD] if {"argument", "theme"} & {*query.by} else []
    return Accounting(
        **selection.answer(*overlap),
        by=query.by,
        base=base,
        matched=tallies.total(pushing.join(selection.base.lazy().drop("creative"), "ad")),
        groups=len(ranked),
        rows=[
            AccountingRow(
                **dict(found[key]),
                keys=list(key),
                labels=list(map(selection.label, query.by, key)),
                share=found[key].weighted_ads / (base.weighted_ads or 1),
                small_sample=found[key].creatives < tallies.FEW_FOR_A_ROW,
            )
            for key in page.iter_rows()
        ],
        next_cursor=str(start + query.limit) if start + query.limit < len(ranked) else None,
    )


def _ranked(members: pl.LazyFrame, keys: list[str], sort: str) -> pl.DataFrame:
    measure = {
        "ads": pl.sum("part"),
        "impressions": (pl.col("impressions") * pl.col("part")).sum(),
        "creatives": pl.n_unique("creative"),
        "funders": tallies.funders(),
        "key": pl.lit(0),
    }[sort]
    rows = members if sort == "creatives" else members.unique([*keys, "ad"])
    groups = rows.group_by(keys).agg(rank=-measure.cast(pl.Float64).round(6))
    return groups.sort("rank", pl.col(keys).cast(pl.String)).collect()
