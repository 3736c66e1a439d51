"""One table to ads: fits rows to the header and settles what only the whole table can."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import date
from itertools import chain, islice
from typing import Any

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.errors import InvalidInput
from talkpoint_ingest import dates
from talkpoint_ingest.cells import as_text
from talkpoint_ingest.figures import Kind
from talkpoint_ingest.formats.table import Table
from talkpoint_ingest.ids import Repeats
from talkpoint_ingest.layout import lay_out, shortfall
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.readers import Readers
from talkpoint_ingest.rows import RowParser
from talkpoint_ingest.scrub import shown

_SAMPLE_ROWS = 100


class TableReader:
    """One table's rows as ads. ``again`` opens the table a second time, to look ahead."""

    def __init__(
        self,
        table: Table,
        again: Callable[[], AbstractContextManager[Table]],
        options: ReadOptions,
        notes: Notes,
    ) -> None:
        self.table = table
        self._again, self._options, self._notes = again, options, notes
        self._sample = list(islice(table.rows, _SAMPLE_ROWS))
        self.layout = lay_out(table.header, options)
        self._order = options.date_order
        self._surveyed = False
        self._number = 0

    def shortfall(self) -> str:
        """Say what the table lacks to be read as ads, or nothing."""
        sample = [cells for _, cells in self._sample if not isinstance(cells, Rejected)]
        problem = shortfall(self.layout, self._options, sample)
        if problem and self.table.grows:
            with self._again() as table:
                deque(table.rows, maxlen=0)
                return shortfall(lay_out(table.header, self._options), self._options, sample)
        return problem

    def results(self, repeats: Repeats) -> Iterator[tuple[int, Ad | Rejected]]:
        table = self.table
        amounts: Kind = "continental amount" if table.delimiter == ";" else "amount"
        readers = Readers(self._date, amounts, exact=False)
        layout = self.layout
        parser = RowParser(layout, readers, repeats.distinct)
        if table.rows_above:
            place = f" in {table.place}" if table.place else ""
            self._notes.add(f"Skipped {table.rows_above} row(s) above the header{place}")
        for number, cells in chain(self._sample, table.rows):
            self._number = number
            if not isinstance(cells, Rejected) and len(cells) != len(layout.names):
                cells = self._fitted(number, cells)
                if self.layout is not layout:
                    layout = self.layout
                    parser = RowParser(layout, readers, repeats.distinct)
            if isinstance(cells, Rejected):
                result: Ad | Rejected = cells
            else:
                result = parser.parse(cells, number, self._notes)
            if table.place and isinstance(result, Rejected):
                result = Rejected(result.id, f"In {table.place}: {result.reason}")
            yield number, result

    def _fitted(self, number: int, cells: Sequence[Any]) -> Sequence[Any] | Rejected:
        width = len(self.layout.names)
        if len(cells) < width:
            if self.table.delimiter:
                self._notes.add("A row has fewer cells than the header, and may be cut", number)
        elif not self.table.delimiter:  # a new JSON key, or a sheet's column without a name
            unnamed = [None] * (len(cells) - len(self.table.header))
            self.layout = lay_out(self.table.header + unnamed, self._options)
        elif any(map(str.strip, cells[width:])):
            return Rejected(
                None,
                f"The row has {len(cells)} cells and the header {width}. "
                f"Put quotes around a cell that holds {self.table.delimiter!r}.",
            )
        return [*cells, *[None] * (len(self.layout.names) - len(cells))]

    def _date(self, cell: object) -> date:
        try:
            return dates.day(cell, self._order)
        except dates.AmbiguousDate:
            if self._surveyed:
                raise
        self._surveyed = True
        self._order, has_iso = dates.survey(self._date_cells())
        if self._order:
            first = "day" if self._order == "dmy" else "month"
            self._notes.add(f"Dates are read with the {first} first, as some of them can only be")
        elif not has_iso:  # among ISO dates, a stray one is no reason to refuse the file
            raise InvalidInput(
                f"The date {shown(as_text(cell))} in row {self._number} could have the day or the "
                "month first, and the other dates do not settle it. Pass --date-order dmy or mdy."
            )
        return dates.day(cell, self._order)

    def _date_cells(self) -> Iterator[object]:
        positions = self.layout.fields["start_date"] + self.layout.fields["end_date"]
        with self._again() as table:
            for _, cells in table.rows:
                if not isinstance(cells, Rejected):
                    yield from (cells[at] for at in positions if at < len(cells))
