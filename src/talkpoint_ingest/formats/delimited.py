"""CSV and its relatives with semicolons, tabs or bars."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TextIO

from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest.formats.table import HEADER_SEARCH_ROWS, Table, find_header, under_header
from talkpoint_ingest.limits import MAX_ROW_CHARS
from talkpoint_ingest.options import ReadOptions

_DELIMITERS = ",;\t|"
_ONE_COLUMN = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_SAMPLE_CHARS = 100_000


def read(start: str, text: TextIO, options: ReadOptions) -> Table:
    """Read a file whose first whole lines, ``start``, have been taken from ``text``."""
    # The limit is one for the whole process, and its default is below a long ad's regions.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARS))
    hint = _EXCEL_HINT.match(start)
    first = re.findall(r".*\n|.+", start[hint.end() :] if hint else start)
    delimiter, header = _dialect(first, hint[1] if hint else _DELIMITERS, options)
    lines = chain(first, iter(partial(text.readline, MAX_ROW_CHARS), ""))
    table = under_header(_rows(lines, delimiter, header), options)
    table.delimiter = delimiter
    return table


def _dialect(lines: list[str], delimiters: str, options: ReadOptions) -> tuple[str, list[str]]:
    """Choose the delimiter that makes the best header. Return it and that header, unstripped."""
    sample = [line[:_SAMPLE_CHARS] for line in lines if line.strip()][:HEADER_SEARCH_ROWS]
    trials = []
    for delimiter in delimiters:
        rows = list(csv.reader(sample, delimiter=delimiter)) or [[]]
        at, score = find_header(rows, options)
        width = len(rows[at])
        agreeing = sum(len(row) == width for row in rows) if width > 1 else 0
        trials.append(((score, agreeing, width), delimiter, rows[at]))
    _, delimiter, header = max(trials, key=lambda trial: trial[0])
    return delimiter if len(header) > 1 else _ONE_COLUMN, header


def _rows(
    lines: Iterator[str], delimiter: str, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    line, row_chars = "", 0

    def measured() -> Iterator[str]:
        nonlocal line, row_chars
        for line in lines:
            row_chars += len(line)
            if row_chars >= MAX_ROW_CHARS:
                raise TooLarge(
                    f"Row {number} is longer than {MAX_ROW_CHARS:,} characters. "
                    "Look there for a quote that is never closed."
                )
            yield line

    padded = len(header) > 1 and all(name.startswith(" ") for name in header[1:])
    reader = csv.reader(measured(), delimiter=delimiter, skipinitialspace=padded, strict=True)
    number = 0
    while True:
        number, first_line, row_chars = number + 1, reader.line_num + 1, 0
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # A writer that never quotes leaves cells such as: "Enough" is enough
            cells = line.rstrip("\n").split(delimiter)
            paired = not any(cell.count('"') % 2 for cell in cells)
            if reader.line_num > first_line or not paired or len(cells) != len(header):
                raise InvalidInput(
                    f"Row {number} (line {first_line}) has a quote that is not closed, so the rows "
                    'after it cannot be told apart. Close it, and write a quote in a cell as "". '
                    "If this is the last row, the file was cut short."
                ) from None
        yield number, cells
