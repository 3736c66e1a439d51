"""What changed from the days before a date to the days after, and whether it is more than noise."""

import math
from collections.abc import Callable, Sequence
from datetime import timedelta

import numpy as np
import polars as pl

from talkpoint_core.contracts.analyses import Event, EventQuery, Portion, Shift, Window
from talkpoint_insights import tallies, windows
from talkpoint_insights.selection import OVERLAP, Selection
from talkpoint_insights.snapshot import Snapshot

FALSE_DISCOVERY_RATE = 0.05
METHOD = (
    "Copies of a creative count as one observation in the test, and p-values are adjusted for "
    "the number of tests. A shift after a date does not show that the event caused it."
)


def event(snapshot: Snapshot, query: EventQuery) -> Event:
    selection = Selection(snapshot, query)
    length, day = timedelta(query.days), timedelta(1)
    first, last = query.date - length, query.date + length - day
    ads = selection.base.filter(pl.col("day").is_between(first, last))
    ads = ads.with_columns(after=pl.col("day") >= query.date, cluster="creative")
    totals = tallies.counts(selection.whole_base(ads), ["after"])
    of_side, span = totals.rows_by_key("after", named=True, unique=True), windows.covered(selection)
    before = windows.window(first, query.date - day, span, of_side.get(False, {}))
    after = windows.window(query.date, last, span, of_side.get(True, {}))
    shifts = _shifts(selection, query.by, ads, before, after)

    def top(chosen: list[Shift], rank: Callable[[Shift], object]) -> list[Shift]:
        return sorted(chosen, key=lambda shift: (rank(shift), shift.key))[: query.top]

    overlap = OVERLAP if query.by in ("argument", "theme") else None
    return Event(
        **selection.answer(windows.BY_START, windows.undated_note(selection), METHOD, overlap),
        date=query.date,
        by=query.by,
        before=before,
        after=after,
        top_before=top([s for s in shifts if s.before.ads], lambda s: -s.before.weighted_ads),
        top_after=top([s for s in shifts if s.after.ads], lambda s: -s.after.weighted_ads),
        shifts=top(
            [s for s in shifts if s.change], lambda s: (-s.significant, -abs(s.change or 0))
        ),
    )


def adjust(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's q-values."""
    order = np.argsort(p_values)[::-1]
    scaled = np.take(p_values, order) * len(order) / np.arange(len(order), 0, -1)
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(scaled)
    return list(q_values.tolist())


def _shifts(
    selection: Selection, by: str, ads: pl.DataFrame, before: Window, after: Window
) -> list[Shift]:
    members = selection.members([by], ads).select(
        "key0", "after", "ad", "creative", "cluster", "part"
    )
    members = members.collect().lazy()
    cells = tallies.counts(members, ["key0", "after"])
    counts = cells.rows_by_key(["key0", "after"], named=True, unique=True)
    creatives = dict(members.group_by("key0").agg(pl.n_unique("cluster")).collect().iter_rows())
    # Rows too rare to reach significance are not tested, so they cost the others no power.
    common = [key for key, count in creatives.items() if count >= tallies.FEW_FOR_A_ROW]
    enough = not (before.small_sample or after.small_sample)
    every_p = _p_values(ads, members) if enough else {}
    p_values = {key: every_p[key] for key in common if enough}
    q_values = dict(zip(p_values, adjust(list(p_values.values())), strict=True))

    def portion(key: str, side: Window) -> Portion:
        count = counts.get((key, side is after), {"weighted_ads": 0})
        share = count["weighted_ads"] / side.weighted_ads if side.weighted_ads else None
        return Portion(**count, share=share)

    def shift(key: str) -> Shift:
        old, new = portion(key, before), portion(key, after)
        return Shift(
            key=key,
            label=selection.label(by, key),
            before=old,
            after=new,
            change=None if old.share is None or new.share is None else new.share - old.share,
            p_value=p_values.get(key),
            q_value=q_values.get(key),
            significant=q_values.get(key, 1) < FALSE_DISCOVERY_RATE,
            small_sample=key not in p_values,
        )

    return list(map(shift, creatives))


def _p_values(ads: pl.DataFrame, members: pl.LazyFrame) -> dict[str, float]:
    """Two-sided tests of each key's change in share, with creatives as clusters.

    The variance is the larger of two. The cluster-robust one guards against a few heavy
    creatives. The one under the null guards against a window that happens to have no case.
    """
    sign = pl.when("after").then(1).otherwise(-1)
    pulls = ads.select("ad", "cluster", pull=sign * pl.col("part") / pl.sum("part").over("after"))
    clusters = pulls.group_by("cluster").agg(whole=pl.sum("pull"))
    spread = float((clusters["whole"] ** 2).sum())
    own, whole = pl.col("pull"), pl.col("whole")
    sums = (
        members.unique(["key0", "ad"])
        .join(pulls.lazy().drop("cluster"), "ad")
        .group_by("key0", "cluster")
        .agg(pl.sum("pull", "part"))
        .join(clusters.lazy(), "cluster")
        .group_by("key0")
        .agg(own.sum(), pl.sum("part") / ads["part"].sum(), a=own.dot(own), b=own.dot(whole))
    )
    p_values = {}
    for key, change, pooled, squares, products in sums.collect().iter_rows():
        robust = squares - 2 * pooled * products + pooled**2 * spread
        variance = max(robust, pooled * (1 - pooled) * spread)
        testable = variance > 1e-15
        p_values[key] = math.erfc(abs(change) / math.sqrt(2 * variance)) if testable else 1.0
    return p_values
