"""How much of each ad's delivery went to an age band, a gender or a region."""

import math
import re
from collections.abc import Sequence

import polars as pl

from talkpoint_core.contracts.analyses import AGE_BANDS, Dimension, Filter
from talkpoint_core.errors import InvalidInput
from talkpoint_insights.snapshot import Snapshot

DIMENSIONS: tuple[Dimension, ...] = ("age", "gender", "region")
# Meta delivers a sliver of even a narrowly aimed ad elsewhere, and rounds each share.
ONLY = 0.99

_AGES = re.compile(r"([0-9]{1,3})(?:-([0-9]{1,3})|\+)?")


def is_narrowed(filter: Filter) -> bool:
    return bool(filter.age or filter.gender or filter.region)


def parts(snapshot: Snapshot, filter: Filter, by: Dimension | None = None) -> pl.LazyFrame:
    """Each ad's `part` of delivery that passes the filter, for each `group` if there is a `by`.

    Age and gender are given jointly, but region apart, so a part of both is their product.
    """
    for dimension in filter.only:
        if dimension != by and not getattr(filter, dimension):
            raise InvalidInput(f"`only={dimension}` needs a value for `{dimension}` too.")
    found = snapshot.ads.lazy().select("ad", part=pl.lit(1.0))
    for table, dimensions in _tables(snapshot):
        if names := used(filter, by) & dimensions:
            within = _within(table, filter, sorted(names), by)
            found = found.join(within.rename({"part": "factor"}), "ad")
            found = found.with_columns(pl.col("part") * pl.col("factor")).drop("factor")
    return found


def used(filter: Filter, by: Dimension | None) -> set[Dimension]:
    return {name for name in DIMENSIONS if name == by or getattr(filter, name)}


def known(filter: Filter, by: Dimension | None) -> pl.Expr:
    """Whether an ad gives every distribution that the question needs."""
    needed = {
        "has_regions" if name == "region" else "has_demographics" for name in used(filter, by)
    }
    return pl.all_horizontal(pl.col("ad").is_not_null(), *needed)


def span(band: str) -> tuple[float, float]:
    """The first and last age of a band. Neither is a number if it is not one, like `Unknown`."""
    if ages := _AGES.fullmatch(band):
        return int(ages[1]), int(ages[2]) if ages[2] else math.inf
    return math.nan, math.nan


def _tables(snapshot: Snapshot) -> list[tuple[pl.DataFrame, set[Dimension]]]:
    return [(snapshot.demographics, {"age", "gender"}), (snapshot.regions, {"region"})]


def _within(
    table: pl.DataFrame, filter: Filter, names: Sequence[Dimension], by: Dimension | None
) -> pl.LazyFrame:
    rows, checks = table.lazy(), []
    for name in names:
        members = _members(name, table[name].unique().to_list(), getattr(filter, name))
        keys = ["ad", "group"] if name == by else ["ad"]
        members = members if name == by else members.select(name).unique()
        rows = rows.join(members.lazy(), name)
        if name in filter.only:
            alone = table.lazy().join(members.lazy(), name).group_by(keys).agg(pl.sum("part"))
            checks.append((alone.filter(pl.col("part") >= ONLY), keys))
    for alone, keys in checks:
        rows = rows.join(alone, keys, "semi")
    if by == "region" and by in names:  # each region is a group, and an ad has it once
        return rows.drop("region")
    grouped = rows.group_by("ad", *(["group"] if by in names else []))
    return grouped.agg(pl.sum("part").clip(upper_bound=1))


def _members(dimension: Dimension, present: list[str], wanted: Sequence[str]) -> pl.DataFrame:
    """The values in the data that make up each group."""
    if dimension == "age":
        bands = dict.fromkeys(f"{band}+" if band.isdigit() else band for band in wanted)
        if not bands and any(_cuts(band, age) for band in AGE_BANDS for age in present):
            pairs = [(age, age) for age in present if _AGES.fullmatch(age)]  # they are not Meta's
        else:
            pairs = [(age, one) for one in bands or AGE_BANDS for age in _brackets(one, present)]
    else:
        folded = {value.casefold() for value in wanted}
        pairs = [(value, value) for value in present if not folded or value.casefold() in folded]
    return pl.DataFrame(pairs, {dimension: pl.Categorical, "group": pl.Categorical}, orient="row")


def _brackets(band: str, present: list[str]) -> list[str]:
    first, last = span(band)
    if first > last:
        raise InvalidInput(f"The age band {band} ends before it begins.")
    for age in present:
        if _cuts(band, age):
            raise InvalidInput(
                f"The age band {band} cuts through the ads' bracket {age}. "
                f"Make bands from whole brackets: {', '.join(sorted(present)[:20])}."
            )
    return [age for age in present if first <= span(age)[0] <= last]


def _cuts(band: str, bracket: str) -> bool:
    (first, last), (youngest, oldest) = span(band), span(bracket)
    return youngest < first <= oldest or youngest <= last < oldest
