"""Dates. A timestamp gives the day that it names, in its own time zone."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil import parser

from talkpoint_ingest.cells import BadCell, as_text, is_missing
from talkpoint_ingest.options import DateOrder

_MAX_CHARS = 60
_YEARS = range(1900, 2200)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ].*)?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)(?:,? .*)?")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_COUNT = re.compile(r"\d+(?:\.\d+)?")
# Bare numbers that fall in this century: start of the count, its unit in days, and its range.
_EPOCHS = (
    (date(1899, 12, 30), 1.0, 36_526, 73_051),  # spreadsheet serial numbers
    (date(1970, 1, 1), 86_400.0, 9.4e8, 4.1e9),
    (date(1970, 1, 1), 86_400_000.0, 9.4e11, 4.1e12),
)


class AmbiguousDate(BadCell):
    """A date such as 01/02/2024, with nothing to say whether the day comes first."""


def day(cell: object, order: DateOrder | None) -> date:
    if isinstance(cell, date):
        return cell.date() if isinstance(cell, datetime) else cell
    text = cell if isinstance(cell, str) else as_text(cell)
    if len(text) > _MAX_CHARS:
        raise BadCell("not a date")
    return _written_day(text, order)


def survey(cells: Iterable[object]) -> tuple[DateOrder | None, bool]:
    """Return the order that a file's dates prove, and whether any is written year first."""
    orders: set[DateOrder] = set()
    year_first = False
    for cell in cells:
        if not isinstance(cell, str) or is_missing(cell):
            continue
        if match := _YEAR_LAST.fullmatch(cell.strip()):
            first, second = int(match[1]), int(match[2])
            if min(first, second) <= 12 < max(first, second) <= 31:
                orders.add("dmy" if first > 12 else "mdy")
        elif not year_first:
            year_first = bool(_YEAR_FIRST.fullmatch(cell.strip()))
    return orders.pop() if len(orders) == 1 else None, year_first


def _written_day(cell: str, order: DateOrder | None) -> date:
    try:
        found = _parse(cell.strip(), order)
    except AmbiguousDate:
        raise
    except (ValueError, ArithmeticError):
        raise BadCell("not a date") from None
    if found.year not in _YEARS:
        raise BadCell("not a date")
    return found


def _parse(text: str, order: DateOrder | None) -> date:
    if match := _YEAR_FIRST.fullmatch(text):
        return date(*(int(part) for part in match.groups() if part))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        if order is None and first != second and 0 < first <= 12 and 0 < second <= 12:
            raise AmbiguousDate("ambiguous, since either the day or the month could come first")
        year += 2000 if year < 100 else 0
        day_first = order == "dmy" or (order is None and first > 12)
        return date(year, second, first) if day_first else date(year, first, second)
    if _COUNT.fullmatch(text):
        for start, unit, low, high in _EPOCHS:
            if low <= float(text) < high:
                return start + timedelta(days=float(text) // unit)
    if _MONTH_NAME.search(text):
        # The parser fills gaps from a default, so two defaults show whether there were any.
        one, other = (
            parser.parse(text, default=default, ignoretz=True, dayfirst=True).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        if one == other:
            return one
    raise ValueError
