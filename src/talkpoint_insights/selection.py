"""The ads that a filter chooses, and the groups that they fall into."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import polars as pl

from talkpoint_core.contracts.analyses import NONE, Dimension, Filter
from talkpoint_core.errors import InvalidInput
from talkpoint_insights import delivery
from talkpoint_insights.snapshot import Snapshot

PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
OVERLAP = "An ad can push several arguments, so shares overlap and do not add up to 100%."
DELIVERY = "This is delivery, not targeting: it shows who saw an ad, not whom it was aimed at."
PARTS = "Shares, spend and impressions count the part of each ad that went to this audience."
INDEPENDENCE = (
    "Age and gender are reported apart from region, so a slice by both is an estimate that "
    "takes an ad's audience to be alike in every region."
)


@dataclass(frozen=True)
class Selection:
    snapshot: Snapshot
    filter: Filter

    @cached_property
    def candidates(self) -> pl.DataFrame:
        """The ads with text that pass the filter, whatever their delivery."""
        filter, ads = self.filter, self.snapshot.with_text
        if filter.since:
            ads = ads.filter(pl.col("day") >= filter.since)
        if filter.until:
            ads = ads.filter(pl.col("day") <= filter.until)
        for name in ("funder", "page"):
            if wanted := getattr(filter, name):
                ads = ads.filter(_is_one_of(name, wanted))
        for column, wanted in self._cells().items():
            cells = self._column(ads.lazy(), column, "value")
            ads = cells.filter(_is_one_of("value", wanted)).drop("value").collect()
        return ads

    @cached_property
    def base(self) -> pl.DataFrame:
        """The ads that shares are shares of, each with its `part` of delivery."""
        parts = delivery.parts(self.snapshot, self.filter)
        return self.candidates.lazy().join(parts, "ad").collect()

    @cached_property
    def claims(self) -> pl.DataFrame:
        """The snapshot's claims of the chosen themes and arguments, by any ad."""
        claims = self.snapshot.claims
        if self.filter.theme:
            claims = claims.filter(_is_one_of("theme", self.filter.theme))
        if self.filter.argument:
            claims = claims.filter(_is_one_of("argument", [*map(self._live, self.filter.argument)]))
        return claims

    def members(self, by: Sequence[str] = (), ads: pl.DataFrame | None = None) -> pl.LazyFrame:
        """The base's counted ads, by creative, with the columns `key0`, `key1` and so on.

        An ad can have several rows with the same keys.
        """
        if self.filter.theme or self.filter.argument or {"theme", "argument"} & {*by}:
            rows = self.claims.lazy()
        else:
            rows = self.snapshot.links.lazy().select("ad", "creative")
        if "argument" in by:
            rows = rows.drop_nulls("argument")
        chosen = (self.base if ads is None else ads).lazy().drop("theme", "creative")
        for number, name in enumerate(by):
            if name.startswith("column:"):
                chosen = self._column(chosen, name.removeprefix("column:"), f"key{number}")
            elif name in PERIODS:
                first_day = pl.col("day").dt.truncate(PERIODS[name]).cast(pl.String)
                chosen = chosen.with_columns(first_day.fill_null(NONE).alias(f"key{number}"))
            elif name in ("theme", "argument"):
                rows = rows.with_columns(pl.col(name).alias(f"key{number}"))
            else:
                chosen = chosen.with_columns(pl.col(name).alias(f"key{number}"))
        return rows.join(chosen, "ad")

    def whole_base(self, ads: pl.DataFrame | None = None) -> pl.LazyFrame:
        """The base by creative, whatever themes and arguments are chosen."""
        chosen = (self.base if ads is None else ads).lazy().drop("creative")
        return self.snapshot.links.lazy().select("ad", "creative").join(chosen, "ad")

    def label(self, by: str, key: str) -> str:
        return self.snapshot.arguments[key].text if by == "argument" else key

    def answer(self, *notes: str | None, by: Dimension | None = None) -> dict[str, Any]:
        """The fields that every answer has."""
        pending = len(self.candidates.join(self.snapshot.pending, "ad", "semi"))
        return {
            "catalogue_version": self.snapshot.catalogue_version,
            "ads_pending": pending,
            "notes": [*self._misses(), *self._caveats(pending, by), *(n for n in notes if n)],
        }

    def unknown_delivery(self, by: Dimension | None = None) -> int:
        return len(self.candidates.filter(~delivery.known(self.filter, by)))

    def _caveats(self, pending: int, by: Dimension | None) -> Iterator[str]:
        filter, snapshot = self.filter, self.snapshot
        if not snapshot.arguments:
            yield "There is no catalogue yet, so no ad pushes an argument."
        elif pending:
            yield f"{pending:,} ads are still being mapped, so the arguments' figures are too low."
        if textless := len(snapshot.ads) - len(snapshot.with_text):
            yield f"The project's {textless:,} ads with no text are in none of these figures."
        if (filter.since or filter.until) and (undated := snapshot.with_text["day"].null_count()):
            yield f"The project's {undated:,} ads with no start date are left out."
        if not by and delivery.is_narrowed(filter):
            yield PARTS
        if by or delivery.is_narrowed(filter):
            yield DELIVERY
            if unknown := self.unknown_delivery(by):
                yield f"{unknown:,} ads do not say where they were delivered, and are left out."
        used = delivery.used(filter, by)
        if "region" in used and len(used) > 1:
            yield INDEPENDENCE

    def _misses(self) -> Iterator[str]:
        """Name each value that no ad has: a misspelling would otherwise read as a finding."""
        snapshot = self.snapshot
        for name in ("funder", "page", "theme", "gender", "region"):
            if wanted := getattr(self.filter, name):
                tables = snapshot.claims, snapshot.ads, snapshot.demographics, snapshot.regions
                table = next(table for table in tables if name in table.columns)
                yield from _missing(name, wanted, table[name])
        for column, wanted in self._cells().items():
            present = snapshot.cells.filter(column=column)["value"]
            yield from _missing(column, [value for value in wanted if value != NONE], present)

    def _live(self, argument_id: str) -> str:
        if current := self.snapshot.current_ids.get(argument_id):
            return current
        raise InvalidInput(f"The live catalogue has no argument '{argument_id}'.")

    def _cells(self) -> dict[str, list[str]]:
        wanted = defaultdict(list)
        for cell in self.filter.where:
            # A column's name can hold an equals sign too.
            named = (name for name in self.snapshot.columns if cell.startswith(f"{name}="))
            column = max(named, key=len, default=cell.partition("=")[0])
            wanted[column].append(cell[len(column) + 1 :] or NONE)
        return wanted

    def _column(self, ads: pl.LazyFrame, column: str, alias: str) -> pl.LazyFrame:
        if column not in self.snapshot.columns:
            names = ", ".join(self.snapshot.columns[:30]) or "none"
            raise InvalidInput(f"The ads have no column '{column}'. Their own columns: {names}.")
        cells = (
            self.snapshot.cells.lazy()
            .filter(column=column)
            .select("ad", **{alias: pl.col("value")})
        )
        return ads.join(cells, "ad", "left").with_columns(pl.col(alias).fill_null(NONE))


def _is_one_of(name: str, wanted: Sequence[str]) -> pl.Expr:
    return pl.col(name).cast(pl.String).is_in(wanted)


def _missing(name: str, wanted: Sequence[str], column: pl.Series) -> Iterator[str]:
    present = {value.casefold(): value for value in column.unique()}
    exact = set() if name in delivery.DIMENSIONS else set(column.unique())
    missing = [v for v in wanted if (v not in exact if exact else v.casefold() not in present)]
    for value in missing[:5]:
        close = get_close_matches(value.casefold()[:100], list(present)[:5000], 1)
        hint = f" Did you mean '{present[close[0]]}'?" if close else ""
        yield f"No ad has the {name} '{value}'.{hint}"
