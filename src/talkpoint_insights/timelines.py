"""Arguments, themes or funders over time, with each period's denominator."""

from datetime import date

import polars as pl

from talkpoint_core.contracts.analyses import Period, Series, Timeline, TimelineQuery
from talkpoint_core.errors import InvalidInput
from talkpoint_insights import tallies, windows
from talkpoint_insights.selection import OVERLAP, PERIODS, Selection
from talkpoint_insights.snapshot import Snapshot

MOST_PERIODS = 4000
# Each period's length, and the longest span that it suits, in days.
_DAYS: dict[Period, tuple[int, int]] = {
    "day": (1, 45),
    "week": (7, 400),
    "month": (30, 2500),
    "quarter": (91, 7500),
}
_FEW_ADS, _FEW_PERIODS = 10, 12  # many periods of few ads each would chart only noise


def timeline(snapshot: Snapshot, query: TimelineQuery) -> Timeline:
    selection = Selection(snapshot, query)
    span = windows.covered(selection)
    period = query.period or _suitable(span, selection.base["day"].count())
    start = pl.col("day").dt.truncate(PERIODS[period])
    dated = selection.base.drop_nulls("day").with_columns(start=start)
    totals = tallies.counts(selection.whole_base(dated), ["start"])
    of_period = totals.rows_by_key("start", named=True, unique=True)
    periods = [
        windows.window(first, last, span, of_period.get(first, {}))
        for first, last in _periods(span, period)
    ]
    cells = tallies.counts(selection.members([query.by], dated), ["key0", "start"])
    sizes = cells.group_by("key0").agg(size=-pl.sum("weighted_ads").round(6))
    series = []
    for key in sizes.sort("size", "key0")["key0"].head(query.top):
        found = cells.filter(key0=key).rows_by_key("start", named=True, unique=True)
        counts = [found.get(one.first_day, {"ads": 0, "weighted_ads": 0}) for one in periods]
        shares = [
            count["weighted_ads"] / one.weighted_ads if one.weighted_ads else None
            for count, one in zip(counts, periods, strict=True)
        ]
        ads = [count["ads"] for count in counts]
        series.append(Series(key=key, label=selection.label(query.by, key), ads=ads, shares=shares))
    overlap = OVERLAP if query.by in ("argument", "theme") else None
    return Timeline(
        **selection.answer(windows.BY_START, windows.undated_note(selection), overlap),
        period=period,
        by=query.by,
        periods=periods,
        series=series,
    )


def _suitable(span: tuple[date, date] | None, ads: int) -> Period:
    days = (span[1] - span[0]).days if span else 0
    most = max(_FEW_PERIODS, ads / _FEW_ADS)
    fitting = (p for p, (length, longest) in _DAYS.items() if days <= min(longest, most * length))
    return next(fitting, "year")


def _periods(span: tuple[date, date] | None, period: Period) -> list[tuple[date, date]]:
    """The first and last day of every period, those with no ads too. Weeks start on Monday."""
    if span is None:
        return []
    step = PERIODS[period]
    firsts = pl.date_range(pl.lit(span[0]).dt.truncate(step), span[1], step, eager=True)
    if len(firsts) > MOST_PERIODS:
        raise InvalidInput(
            f"The ads span {len(firsts):,} {period}s. Choose a longer period, or narrow the dates."
        )
    lasts = firsts.dt.offset_by(step).dt.offset_by("-1d").clip(upper_bound=date.max)
    return list(zip(firsts, lasts, strict=True))
