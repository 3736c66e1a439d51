"""Chooses a reader for each kind of cell, and remembers what repeated cells gave."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from talkpoint_ingest import distributions, figures, labels, names
from talkpoint_ingest.cells import MISSING, MISSING_FIGURE, BadCell, as_text, is_missing

_REMEMBERED_CELLS = 8192
_REMEMBERED_CHARS = 300


class Reader(dict[str, Any]):
    """Gives None for a missing value. ``reader[text]`` is ``reader.read(text)``, but faster.

    Most cells of an export repeat, and looking them up halves the time that a row takes.
    """

    def __init__(
        self, read: Callable[[Any], Any], missing: frozenset[str] = MISSING_FIGURE
    ) -> None:
        self._read, self._missing = read, missing

    def read(self, cell: object) -> Any:
        return None if is_missing(cell, self._missing) else self._read(cell)

    def __missing__(self, cell: str) -> Any:
        if len(cell) > _REMEMBERED_CHARS:
            return None if cell.isspace() else self._read(cell)
        if len(self) >= _REMEMBERED_CELLS:
            self.clear()
        value = self[cell] = None if cell.strip() in self._missing else self._read(cell)
        return value


class Readers:
    """The readers for one origin.

    With ``exact``, strings mean what they say, as a caller's do. A file's strings have been
    through R, pandas or a spreadsheet.
    """

    def __init__(
        self, read_date: Callable[[object], date], amounts: figures.Kind, *, exact: bool
    ) -> None:
        blank = frozenset({""})
        label, day = Reader(labels.label, blank if exact else MISSING), Reader(read_date)
        self.exact = exact
        self._own = Reader(as_text, blank)
        self._meta_extra = Reader(labels.meta_extra, blank)
        self._created = Reader(partial(_iso_day, read_date))
        self.figure_kinds: dict[str, figures.Kind] = {"spend": amounts, "impressions": "count"}
        self.by_field = {
            "theme": label,
            "funder": label,
            "page_name": label,
            "start_date": day,
            "end_date": day,
            "currency": Reader(labels.currency),
            "spend": Reader(partial(figures.bounds, kind=amounts)),
            "impressions": Reader(partial(figures.bounds, kind="count")),
            "demographics": Reader(distributions.demographics),
            "regions": Reader(distributions.regions),
        }

    def for_own(self, name_key: str) -> Reader:
        """The reader for a column that is kept as text."""
        if name_key == "ad_creation_time":
            return self._created
        return self._meta_extra if names.META_EXTRA.fullmatch(name_key) else self._own


def _iso_day(read_date: Callable[[object], date], cell: object) -> str:
    try:
        return read_date(cell).isoformat()
    except BadCell:
        return as_text(cell)
