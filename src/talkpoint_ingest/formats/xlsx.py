"""Excel workbooks, one table for each sheet."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from talkpoint_core.errors import InvalidInput
from talkpoint_ingest.formats.table import Table, under_header
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.scrub import shown

_EXCEL_ROWS = 1_048_576

# It warns about styles and extensions that it would drop on saving, which we never do.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read(stream: IO[bytes], options: ReadOptions, notes: Notes) -> Iterator[Table]:
    with _named_failure():
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                notes.add(f"Skipped the hidden sheet {shown(sheet.title)}. Unhide it to import it")
                continue
            table = under_header(_rows(sheet), options)
            table.place = f"sheet {shown(sheet.title)}" if len(book.worksheets) > 1 else ""
            yield table


def _rows(sheet: Any) -> Iterator[tuple[int, list[Any]]]:
    sheet.reset_dimensions()  # some writers state a wrong size, and rows beyond it would be lost
    with _named_failure():
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > 4 * _EXCEL_ROWS:
                raise ValueError
            cells = [_cell(value) for value in row]
            while cells and cells[-1] is None:
                cells.pop()
            yield number, cells


def _cell(value: Any) -> Any:
    return unescape(value) if isinstance(value, str) and "_x" in value else value


@contextmanager
def _named_failure() -> Iterator[None]:
    try:
        yield
    except (SyntaxError, LookupError, ValueError, TypeError, AttributeError, OSError):
        # openpyxl has no error of its own for a damaged workbook.
        raise InvalidInput("The workbook is damaged. Open it and save it again.") from None
