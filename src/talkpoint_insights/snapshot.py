"""A project's ads and matches as columns in memory, which can be patched ad by ad."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import orjson
import polars as pl

from talkpoint_core.contracts.analyses import NONE
from talkpoint_core.contracts.api import Argument

Rows = Sequence[Sequence[Any]]

AD_FIELDS = pl.Schema(
    {"number": pl.Int64, "start_date": pl.String}
    | dict.fromkeys(("id", "theme", "funder", "page_name", "currency"), pl.String)
    | dict.fromkeys(("spend_lower", "spend_upper"), pl.Float64)
    | dict.fromkeys(("impressions_lower", "impressions_upper"), pl.Float64)
    | dict.fromkeys(("demographics", "regions", "own_columns"), pl.String)
)
_LINK = pl.Schema({"id": str, "creative_id": str, "position": int, "pending": bool})
_PUSH = pl.Schema({"id": str, "creative_id": str, "argument": str, "similarity": float})
_CELL = pl.Schema({"ad": int, "column": str, "value": str})
_MOST_CHUNKS = 64


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Every frame has the column `ad`, a number that `ads` holds once."""

    ads: pl.DataFrame
    demographics: pl.DataFrame  # age, gender, part
    regions: pl.DataFrame  # region, part
    cells: pl.DataFrame  # column, value
    links: pl.DataFrame  # creative, creative_id, position, pending
    pushes: pl.DataFrame  # creative, argument, similarity
    arguments: Mapping[str, Argument]
    current_ids: Mapping[str, str | None] = field(default_factory=dict)  # follows merges
    catalogue_version: int = 0
    revision: int = -1

    @classmethod
    def empty(cls) -> Self:
        frames = _parse([])
        return cls(*frames, *_parse_matches(frames[0], [], []), {})

    def without(self, ids: Collection[str]) -> Self:
        gone = self._numbers(ids)
        kept: dict[str, Any] = {name: _drop(getattr(self, name), gone) for name in _FRAMES}
        return replace(self, **kept)

    def with_ads(self, rows: Rows) -> Self:
        """Add ads, given as `AD_FIELDS`. Their matches are still to be set."""
        parts = zip(_FRAMES, _parse(rows), strict=False)
        grown: dict[str, Any] = {name: _append(getattr(self, name), new) for name, new in parts}
        return replace(self, **grown)

    def with_matches(self, ids: Collection[str] | None, links: Rows, pushes: Rows) -> Self:
        """Replace the creatives and matches of these ads, or of all."""
        new_links, new_pushes = _parse_matches(self.ads, links, pushes)
        if ids is None:
            return replace(self, links=new_links, pushes=new_pushes)
        stale = self._numbers(ids)
        return replace(
            self,
            links=_append(_drop(self.links, stale), new_links),
            pushes=_append(_drop(self.pushes, stale), new_pushes),
        )

    @property
    def size(self) -> int:
        return sum(int(getattr(self, name).estimated_size()) for name in _FRAMES)

    @cached_property
    def pending(self) -> pl.DataFrame:
        return self.ads.join(self.links.filter("pending"), "ad", "semi").select("ad", "id")

    @cached_property
    def with_text(self) -> pl.DataFrame:
        """The ads that have a creative, each with its first."""
        first = self.links.filter(position=0).select("ad", "creative", "creative_id")
        return self.ads.join(first, "ad")

    @cached_property
    def claims(self) -> pl.DataFrame:
        """What each ad is about: `pushes`, and a row with no argument where it was given a theme.

        A theme that the user gave comes before the argument's.
        """
        given = self.ads.select("ad", "theme").drop_nulls()
        themes = pl.DataFrame(
            [(id_, argument.theme or NONE) for id_, argument in self.arguments.items()],
            {"argument": pl.Categorical, "own": pl.Categorical},
            orient="row",
        )
        pushed = self.pushes.join(given, "ad", "left").join(themes, "argument")
        return pl.concat(
            [
                pushed.with_columns(pl.coalesce("theme", "own")).drop("own"),
                self.links.select("ad", "creative").join(given, "ad"),
            ],
            how="diagonal",
        )

    @cached_property
    def columns(self) -> list[str]:
        return sorted(self.cells["column"].unique())

    def _numbers(self, ids: Collection[str]) -> pl.Series:
        return self.ads.filter(pl.col("id").is_in(list(ids)))["ad"]


_FRAMES = ("ads", "demographics", "regions", "cells", "links", "pushes")


def _parse(rows: Rows) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    raw = _frame(rows, AD_FIELDS).rename({"number": "ad", "page_name": "page"})
    lower, upper = pl.col("impressions_lower"), pl.col("impressions_upper")
    ads = raw.select(
        "ad",
        "id",
        pl.col("theme").cast(pl.Categorical),
        pl.col("funder", "page", "currency").fill_null(NONE).cast(pl.Categorical),
        pl.col("^.*_(lower|upper)$"),
        day=pl.col("start_date").str.to_date("%Y-%m-%d"),
        # The middle of the range, or the lower end of an open one.
        impressions=pl.coalesce((lower.fill_null(0) + upper) / 2, lower),
    )
    demographics = _distribution(raw, "demographics", "age", "gender")
    regions = _distribution(raw, "regions", "region")
    ads = ads.with_columns(
        has_demographics=pl.col("ad").is_in(demographics["ad"].implode()),
        has_regions=pl.col("ad").is_in(regions["ad"].implode()),
    )
    return ads, demographics, regions, _cells(raw)


def _cells(raw: pl.DataFrame) -> pl.DataFrame:
    ads: list[int] = []
    columns: list[str] = []
    values: list[str] = []
    for ad, text in raw.select("ad", "own_columns").drop_nulls().iter_rows():
        cells = orjson.loads(text)
        ads += [ad] * len(cells)
        columns += cells
        values += cells.values()
    frame = pl.DataFrame([ads, columns, values], _CELL, orient="col")
    return frame.filter(pl.col("value") != "").cast({"column": pl.Categorical})


def _distribution(raw: pl.DataFrame, name: str, *keys: str) -> pl.DataFrame:
    shape = dict.fromkeys(keys, pl.List(pl.String)) | {"percentage": pl.List(pl.Float64)}
    lists = raw.select("ad", pl.col(name).str.json_decode(pl.Struct(shape))).unnest(name)
    rows = lists.explode(*shape)
    given = rows.filter(pl.col("percentage") > 0).cast(dict.fromkeys(keys, pl.Categorical))
    return given.group_by("ad", *keys).agg(part=pl.sum("percentage").clip(upper_bound=1))


def _parse_matches(
    ads: pl.DataFrame, links: Rows, pushes: Rows
) -> tuple[pl.DataFrame, pl.DataFrame]:
    def numbered(frame: pl.DataFrame) -> pl.DataFrame:
        joined = frame.join(ads.select("id", "ad"), "id").drop("id")
        return joined.with_columns(creative=pl.col("creative_id").hash())

    pushed = numbered(_frame(pushes, _PUSH)).drop("creative_id")
    return numbered(_frame(links, _LINK)), pushed.cast({"argument": pl.Categorical})


def _frame(rows: Rows, schema: pl.Schema) -> pl.DataFrame:
    columns = {name: [row[at] for row in rows] for at, name in enumerate(schema)}
    return pl.DataFrame(columns, schema, strict=False)


def _drop(frame: pl.DataFrame, ads: pl.Series) -> pl.DataFrame:
    return frame.filter(~pl.col("ad").is_in(ads.implode())) if len(ads) else frame


def _append(frame: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([frame, new], rechunk=frame.n_chunks() > _MOST_CHUNKS)
