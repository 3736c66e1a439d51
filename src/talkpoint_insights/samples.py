"""The creatives that a study works on. Copies count once, so that no campaign decides it alone."""

import hashlib
from dataclasses import dataclass
from typing import Any

import polars as pl

from talkpoint_core.contracts.analyses import NONE, Filter
from talkpoint_core.errors import InvalidInput
from talkpoint_insights.listing import MOST_LABELS
from talkpoint_insights.selection import Selection
from talkpoint_insights.snapshot import Snapshot
from talkpoint_insights.tallies import FEW_FOR_A_BASE, FEW_FOR_A_ROW

MOST_LABELLED = 10_000


@dataclass(frozen=True)
class Example:
    """An ad's first creative, standing for every chosen ad that has it first."""

    creative_id: str
    ad_id: str
    ads: int
    theme: str | None
    arguments: list[str]  # ids, best first
    label: str


@dataclass(frozen=True)
class Sample:
    examples: list[Example]
    out_of: int
    answer: dict[str, Any]

    @property
    def labels(self) -> list[str]:
        return [example.label for example in self.examples]


def creatives(snapshot: Snapshot, filter: Filter, most: int, seed: int) -> Sample:
    selection = Selection(snapshot, filter)
    rows = selection.members().unique("ad").with_columns(label=pl.lit(NONE)).collect()
    return _sample(selection, _per_creative(rows), most, seed, [])


def labelled(snapshot: Snapshot, filter: Filter, column: str, seed: int) -> Sample:
    """A creative takes the label that most of its ads have."""
    selection = Selection(snapshot, filter)
    is_field = column in ("theme", "funder", "page") and column not in snapshot.columns
    members = selection.members([column if is_field else f"column:{column}"])
    if is_field and column == "theme":  # a theme that comes from an argument would predict itself
        members = members.join(snapshot.ads.lazy().drop_nulls("theme"), "ad", "semi")
    rows = members.with_columns(label=pl.col("key0").cast(pl.String)).unique("ad").collect()
    found = _per_creative(rows.filter(pl.col("label") != NONE))
    kept = found.filter(pl.len().over("label") >= FEW_FOR_A_ROW)
    if not 2 <= (labels := kept["label"].n_unique()) <= MOST_LABELS:
        raise InvalidInput(
            f"'{column}' has {labels} label(s) with {FEW_FOR_A_ROW} or more creatives among the "
            f"chosen ads. It needs 2 to {MOST_LABELS}."
        )
    notes = []
    if rare := len(found) - len(kept):
        notes.append(f"{rare:,} creatives are left out: under {FEW_FOR_A_ROW} share their label.")
    if disputed := kept["disputed"].sum():
        notes.append(f"{disputed:,} creatives have ads with different labels; the commonest won.")
    if len(kept) < FEW_FOR_A_BASE * labels:
        notes.append(f"This is a small sample: {len(kept):,} creatives for {labels} labels.")
    return _sample(selection, kept, MOST_LABELLED, seed, notes)


def _per_creative(rows: pl.DataFrame) -> pl.DataFrame:
    ranked = rows.sort(-pl.len().over("creative_id", "label").cast(pl.Int64), "label", "id")
    return ranked.group_by("creative_id").agg(
        pl.first("ad", "id", "label"), ads=pl.len(), disputed=pl.n_unique("label") > 1
    )


def _sample(
    selection: Selection, rows: pl.DataFrame, most: int, seed: int, notes: list[str]
) -> Sample:
    """The order depends on the seed and the texts, not on the order of the ads."""
    order = [hashlib.blake2b(f"{seed}{id_}".encode()).hexdigest() for id_ in rows["creative_id"]]
    drawn = rows.sort(pl.Series(order, dtype=pl.String)).head(most)
    claims = selection.claims.sort("similarity", "argument", descending=True, nulls_last=True)
    about = claims.group_by("ad").agg(
        pl.first("theme").cast(pl.String).replace(NONE, None),
        pl.col("argument").drop_nulls().unique(maintain_order=True).cast(pl.String),
    )
    examples = [
        Example(r["creative_id"], r["id"], r["ads"], r["theme"], r["argument"] or [], r["label"])
        for r in drawn.join(about, "ad", "left", maintain_order="left").to_dicts()
    ]
    if len(rows) > most:
        notes.append(f"This is a random {most:,} of the {len(rows):,} creatives.")
    return Sample(examples, len(rows), selection.answer(*notes))
