"""What every reader gives, and how to find the header of a sheet that people have edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from talkpoint_core.ads import Rejected
from talkpoint_ingest import names
from talkpoint_ingest.limits import MAX_LABEL_CHARS
from talkpoint_ingest.options import ReadOptions

Row = tuple[int, Sequence[Any] | Rejected]
HEADER_SEARCH_ROWS = 50
_FIGURE = re.compile(r"[\d\s.,:/TZ+-]+")


@dataclass(slots=True)
class Table:
    """Rows, numbered as the user sees them. A row can be shorter or longer than the header."""

    header: list[Any]
    rows: Iterator[Row]
    place: str = ""  # the sheet, or the file in an archive
    grows: bool = False  # JSON: later rows can add to the header
    delimiter: str = ""
    rows_above: int = 0
    length: int | None = None  # in rows, where the position in the file says little


def under_header(rows: Iterator[tuple[int, Sequence[Any]]], options: ReadOptions) -> Table:
    """Make a table of a grid that may have blank rows anywhere and a title above its header."""
    filled = (row for row in rows if not _is_blank(row[1]))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return Table([], iter(()))
    at, _ = find_header([cells for _, cells in top], options)
    header = list(top[at][1])
    # Files joined end to end repeat their header.
    repeated = header if len(header) > 1 else None
    body = (row for row in chain(top[at + 1 :], filled) if row[1] != repeated)
    return Table(header, body, rows_above=at)


def find_header(top: Sequence[Sequence[Any]], options: ReadOptions) -> tuple[int, int]:
    """Return the position of the header among the first rows, and how sure its names make it."""
    flags = (options.text_column, options.theme_column, options.id_column)
    asked = {names.key(flag) for flag in flags if flag}
    widths = [sum(not _is_blank([cell]) for cell in row) for row in top]
    best = next((at for at, width in enumerate(widths) if 2 * width > max(widths)), 0)
    best_score = widest_words = 0
    for at, row in enumerate(top):
        words = [cell for cell in row if isinstance(cell, str) and cell.strip()]
        keys = {names.key(cell) for cell in words if len(cell) <= MAX_LABEL_CHARS}
        known = sum(map(names.is_known, keys)) + 3 * len(keys & asked)
        score = known + 2 * any(map(names.is_text, keys))
        # Under a row that could be the header, a lone "text" or "post" is a value.
        is_value = known == 1 and widest_words >= max(widths[at], 2)
        if score > best_score and not is_value:
            best, best_score = at, score
        if len(words) == widths[at] and not any(map(_FIGURE.fullmatch, words)):
            widest_words = max(widest_words, widths[at])
    return best, best_score


def _is_blank(cells: Sequence[Any]) -> bool:
    for cell in cells:
        if cell is not None and (not isinstance(cell, str) or cell.strip()):
            return False
    return True
