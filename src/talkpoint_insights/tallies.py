"""Counts and ranges of groups of ads. Open ends stay open, and currencies stay apart."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from talkpoint_core.contracts.analyses import NONE, Tally
from talkpoint_core.contracts.api import Range

# Copies of one creative are one decision of one advertiser, so samples are sized in creatives.
FEW_FOR_A_BASE = 30
FEW_FOR_A_ROW = 5

_FIGURES = ("part", "funder", "currency", "^(spend|impressions)_(lower|upper)$")


def counts(members: pl.LazyFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Each group's ads, weighted ads and creatives."""
    rows = members.select(*keys, "ad", "creative", "part").collect()
    return _counts(rows, rows.unique([*keys, "ad"]), keys)


def funders() -> pl.Expr:
    return pl.col("funder").n_unique() - (pl.col("funder") == NONE).any()


def tally(members: pl.LazyFrame, keys: Sequence[str]) -> dict[tuple[Any, ...], Tally]:
    """The tally of each group of members."""
    rows = members.select(*keys, "ad", "creative", *_FIGURES).collect()
    once = rows.unique([*keys, "ad"])
    figures = _counts(rows, once, keys, funders=funders(), **_sums("impressions"))
    by_currency = once.group_by(*keys, "currency").agg(**_sums("spend"))
    spend: dict[tuple[Any, ...], dict[str, Range]] = defaultdict(dict)
    priced: dict[tuple[Any, ...], int] = defaultdict(int)
    for row in by_currency.sort("given", "currency", descending=True).to_dicts():
        if amount := _range(row):
            key = tuple(row[name] for name in keys)
            spend[key][row["currency"]] = amount
            priced[key] += row["given"]
    return {
        (key := tuple(row[name] for name in keys)): Tally(
            **row,
            impressions=_range(row),
            spend=spend[key],
            ads_without_impressions=row["ads"] - row["given"],
            ads_without_spend=row["ads"] - priced[key],
        )
        for row in figures.to_dicts()
    }


def total(members: pl.LazyFrame) -> Tally:
    return tally(members.with_columns(whole=True), ["whole"]).get((True,), Tally())


def _counts(
    rows: pl.DataFrame, once: pl.DataFrame, keys: Sequence[str], **more: pl.Expr
) -> pl.DataFrame:
    weighted = pl.sum("part").round_sig_figs(12)
    figures = once.group_by(keys).agg(ads=pl.len(), weighted_ads=weighted, **more)
    return figures.join(rows.group_by(keys).agg(creatives=pl.n_unique("creative")), keys)


def _sums(figure: str) -> dict[str, pl.Expr]:
    lower, upper, part = pl.col(f"{figure}_lower"), pl.col(f"{figure}_upper"), pl.col("part")
    return {
        "lower": (lower * part).sum().round(2),
        "upper": (upper * part).sum().round(2),
        "open": (lower.is_not_null() & upper.is_null()).any(),
        "given": (lower.is_not_null() | upper.is_not_null()).sum(),
    }


def _range(sums: dict[str, Any]) -> Range | None:
    if not sums["given"]:
        return None
    return {"lower_bound": sums["lower"], "upper_bound": None if sums["open"] else sums["upper"]}
