"""Spend and impressions: numbers and ranges, as APIs and people write them."""

import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from talkpoint_ingest.cells import BadCell, is_missing, nested

Bounds = tuple[float | None, float | None]
# How to read 1.234 and 1,234. A count has no decimals, and an amount is written the English way,
# unless it comes from a file that has semicolons because its author writes decimal commas.
Kind = Literal["count", "amount", "continental amount"]

_MAX_CHARS = 100
_MAX_FIGURE = 1e18
_NUMBER = re.compile(
    r"(?:[A-Z]{3} ?|[A-Z]{0,2}[$€£¥₹₱₪₩] ?)?"
    r"(?P<digits>[\d.,][\d.,' ]*?(?:[eE][+-]?\d+)?) ?(?P<scale>[kKmM])?"
    r"(?: ?(?:[A-Z]{3}|[$€£¥₹₱₪₩]|Kč|zł|kr))?"
)
_ONE_GROUP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d+))?")
_NAMED = re.compile(r"(?:lower_bound: ?(?P<lower>.*?))?[,; ]*(?:upper_bound: ?(?P<upper>.*))?")
_SPANS = (
    _NAMED,
    re.compile(r"(?:<=?|≤) ?(?P<upper>.+)"),
    re.compile(r"(?:>=?|≥) ?(?P<lower>.+)"),
    re.compile(r"(?P<lower>.+)\+"),
    re.compile(r"(?P<lower>.*?[^eE]) ?(?:[-–—]|to) ?>?(?P<upper>.+)"),
)


def bounds(cell: object, kind: Kind) -> Bounds:
    """Read a range, or an exact figure as a range of no width."""
    if isinstance(cell, str):
        if len(cell) > _MAX_CHARS:
            raise BadCell("not a number or a range")
        return _written_bounds(cell, kind)
    if isinstance(cell, Mapping):
        lower = cell.get("lower_bound", cell.get("lower"))
        upper = cell.get("upper_bound", cell.get("upper"))
        if not cell.keys() & {"lower_bound", "upper_bound", "lower", "upper"}:
            raise BadCell("a range without lower_bound or upper_bound")
        return between(lower, upper, kind)
    if isinstance(cell, list | tuple) and len(cell) == 2:
        return between(cell[0], cell[1], kind)
    exact = _number(cell, kind)
    return exact, exact


def between(lower: object, upper: object, kind: Kind) -> Bounds:
    is_open = upper in (math.inf, "inf", "Inf", "Infinity")
    low, high = _number(lower, kind), None if is_open else _number(upper, kind)
    if low is not None and high is not None and low > high:
        raise BadCell("a range that ends below its start")
    return low, high


def _written_bounds(cell: str, kind: Kind) -> Bounds:
    text = unicodedata.normalize("NFKC", cell).strip()
    if text.startswith(("{", "[")):
        return bounds(nested(text), kind)
    for spelling in _SPANS:
        if match := spelling.fullmatch(text):
            ends = match.groupdict()
            return between(ends.get("lower"), ends.get("upper"), kind)
    exact = _number(text, kind)
    return exact, exact


def _number(cell: object, kind: Kind) -> float | None:
    if is_missing(cell):
        return None
    if isinstance(cell, str) and len(cell) <= _MAX_CHARS:
        cell = _written_number(cell, kind)
    if isinstance(cell, bool) or not isinstance(cell, int | float | Decimal):
        raise BadCell("not a number or a range")
    if not 0 <= cell < _MAX_FIGURE:
        raise BadCell("negative or too large")
    return float(cell)


@lru_cache(maxsize=1024)
def _written_number(cell: str, kind: Kind) -> float:
    match = _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip().replace("’", "'"))
    if not match:
        raise BadCell("not a number or a range")
    digits, scale = match["digits"], match["scale"] or ""
    one_group = _ONE_GROUP.fullmatch(digits)
    # No program prints 2.000 for two, nor does anyone write money so.
    odd_decimal = kind == "amount" and "." in digits and digits.endswith("0")
    if one_group and not scale and (odd_decimal or kind == "continental amount"):
        raise BadCell("ambiguous (write it without a thousands separator, or with two decimals)")
    is_decimal = one_group and "." in digits and (kind == "amount" or scale)
    if not is_decimal and (grouped := _GROUPED.fullmatch(digits)):
        digits = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
    try:
        return float(digits.replace(",", ".")) * {"": 1, "k": 1e3, "m": 1e6}[scale.lower()]
    except ValueError:
        raise BadCell("not a number or a range") from None
