"""Matches and arguments as files: CSV, JSON Lines or Parquet."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

import orjson
import polars as pl

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.api import Arguments, CountedArgument, Result
from talkpoint_core.contracts.review import Interval

Format = Literal["csv", "jsonl", "parquet"]

_RESULT = {"ad_id": str, "status": str, "reason": str}
_MATCH = {"argument_id": str, "similarity": float, "argument": str, "argument_theme": str}
_EVIDENCE = {"evidence": str, "evidence_start": int, "evidence_end": int, "creative_id": str}
_JUDGED = {"judged_by": str}
_AD = {
    "theme": str,
    "funder": str,
    "page_name": str,
    "start_date": date,
    "end_date": date,
    "currency": str,
    "spend_lower": float,
    "spend_upper": float,
    "impressions_lower": float,
    "impressions_upper": float,
}
_SCHEMA: dict[str, Any] = _RESULT | _MATCH | _EVIDENCE | _JUDGED | {"text": str} | _AD
_FIRST = ("ad_id", "status", "argument_id", "similarity")
_ARGUMENTS: dict[str, Any] = {
    "argument_id": str,
    "theme": str,
    "text": str,
    "ads": int,
    "creatives": int,
    "share": float,
    "corrected_share": float,
    "corrected_low": float,
    "corrected_high": float,
    "threshold": float,
    "writer": str,
    "round": int,
    "summary": str,
    "source_ad_ids": str,
}


class MatchTable:
    """A row for each match, and one for each ad with none. Pages wait on disk, not in memory."""

    def __init__(self, scratch: Path | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory(dir=scratch)
        self._pages: list[Path] = []
        self._headers: dict[str, str] = {}

    def add(self, ads: Sequence[Ad | None], results: Sequence[Result]) -> None:
        """Append a page. An ad is None where its record was rejected."""
        rows, own = [], []
        for ad, result in zip(ads, results, strict=True):
            cells = self._own_cells(ad)
            for row in _rows(ad, result):
                rows.append(row)
                own.append(cells)
        frame = pl.DataFrame(rows, _SCHEMA, orient="row").with_columns(
            pl.Series(header, [cells.get(name) for cells in own], pl.String)
            for name, header in self._headers.items()
        )
        self._pages.append(Path(self._folder.name, f"{len(self._pages)}.parquet"))
        frame.write_parquet(self._pages[-1], compression="lz4")

    def write(self, path: Path, format: Format) -> None:
        if not self._pages:
            self.add([], [])
        schema = pl.Schema(_SCHEMA | dict.fromkeys(self._headers.values(), str))
        pages = pl.scan_parquet(self._pages, schema=schema, missing_columns="insert", glob=False)
        write_table(pages.select(*_FIRST, pl.exclude(*_FIRST)), path, format)

    def close(self) -> None:
        self._folder.cleanup()

    def _own_cells(self, ad: Ad | None) -> dict[str, str | None]:
        cells: dict[str, str | None] = orjson.loads(ad.columns) if ad and ad.columns else {}
        for name in cells:
            if name not in self._headers:
                self._headers[name] = self._free_header(name)
        return cells

    def _free_header(self, name: str) -> str:
        """Polars reads `*` and `^...$` as patterns, and a spreadsheet reads `=...` as a formula."""
        while name in _SCHEMA or name in self._headers.values() or name[:1] in "*^=+-@\t\r":
            name = f"own_{name}"
        return name


def write_arguments(
    catalogue: Arguments, corrected: Mapping[str, Interval], path: Path, format: Format
) -> None:
    """Shares are of the ads with text. `corrected` has those that a judged sample measured."""

    def shares(one: CountedArgument) -> list[float | None]:
        found = corrected.get(one.id)
        values = [one.ads / max(catalogue.ads_with_text, 1)]
        values += [found.estimate, found.low, found.high] if found else []
        return [*(round(value, 6) for value in values), *[None] * (4 - len(values))]

    rows = [
        (
            *(one.id, one.theme, one.text, one.ads, one.creatives, *shares(one), one.threshold),
            *(one.origin.model or one.origin.writer, one.origin.round, one.origin.summary),
            " ".join(source.ad_id for source in one.origin.sources),
        )
        for one in sorted(catalogue.arguments, key=lambda one: -one.ads)
    ]
    write_table(pl.LazyFrame(rows, _ARGUMENTS, orient="row"), path, format)


def _rows(ad: Ad | None, result: Result) -> Iterable[tuple[Any, ...]]:
    head = result["id"], result["status"], result.get("reason")
    text = "\n\n".join(ad.texts) if ad and ad.texts else None
    tail = text, *(getattr(ad, name, None) for name in _AD)
    if not result["matches"]:
        yield *head, *[None] * len(_MATCH | _EVIDENCE | _JUDGED), *tail
    for match in result["matches"]:
        quote = match["evidence"]
        yield (
            *head,
            *(match["argument_id"], match["similarity"], match["text"], match["theme"]),
            *(quote["text"], quote["start"], quote["end"], quote["creative_id"]),
            match.get("judged_by"),
            *tail,
        )


def write_table(table: pl.LazyFrame, path: Path, format: Format) -> None:
    if format == "parquet":
        table.sink_parquet(path)
    elif format == "jsonl":
        table.sink_ndjson(path)
    else:
        text = pl.col(pl.String)
        is_formula = text.str.contains(r"^(\s*[=+\-@]|[\t\r])") & ~text.str.contains(r"^-[\d.]+$")
        defused = pl.when(is_formula).then(text.str.replace("^", "'")).otherwise(text)
        table.with_columns(defused.name.keep()).sink_csv(path)
