"""What any cell can hold: nothing, a scalar, or a nested value in one of several spellings."""

import ast
import math
import re
import warnings
from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

import orjson

from talkpoint_ingest.limits import MAX_NESTING, MAX_OWN_CHARS
from talkpoint_ingest.scrub import scrub

# What R and pandas write for a missing value. The second set could be a person's words.
MISSING = frozenset({"", "NA", "nan", "NaN", "<NA>", "NULL", "character(0)", "[]"})
MISSING_FIGURE = MISSING | {"None", "null", "NaT", "N/A", "n/a", "#N/A", "-", "{}", "list()"}

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_STRINGS = re.compile(rf"(?:\[|c\()\s*+(?:(?:{_STRING}|None|null|nan|NA)[\s,]*+)*+[\])]", re.DOTALL)
_EACH_STRING = re.compile(_STRING, re.DOTALL)
_WHOLE_FLOAT = re.compile(r"-?\d+\.0")
_BOOLEANS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false"}

# ast.literal_eval would print these about the user's cells.
warnings.filterwarnings("ignore", category=SyntaxWarning, module="<unknown>")


class BadCell(ValueError):
    """A cell that cannot be read, in an ad that is kept. The message completes "it is ..."."""


class BadRow(ValueError):
    """A row that cannot become an ad. The message is the reason."""


def is_missing(cell: object, spellings: frozenset[str] = MISSING_FIGURE) -> bool:
    if isinstance(cell, str):
        return cell.strip() in spellings
    return cell is None or (isinstance(cell, float) and math.isnan(cell)) or cell in ([], {})


def plain_as_json(text: str) -> str:
    """Requote a Python literal. Once a string has an apostrophe, Python uses " or an escape."""
    return text if '"' in text or "\\" in text else text.replace("'", '"')


def nested(text: str) -> Any:
    """Read JSON or a Python literal."""
    try:
        return orjson.loads(plain_as_json(text))
    except orjson.JSONDecodeError:
        if len(text) > MAX_OWN_CHARS:
            raise BadCell("too long") from None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise BadCell("neither JSON nor a Python literal") from None


def strings(text: str) -> list[str]:
    """Read a list of strings as JSON, Python, NumPy or R prints it. Other text is one string."""
    if not text.startswith(("[", "c(")) or not _STRINGS.fullmatch(text.rstrip()):
        return [text]
    try:
        return [_unquoted(item) for item in _EACH_STRING.findall(text)]
    except BadCell:
        return [text]


def _unquoted(literal: str) -> Any:
    return nested(literal) if "\\" in literal or not literal.isprintable() else literal[1:-1]


def as_text(cell: object) -> str:
    """Spell a value in one way, whichever format carried it. Nested values become JSON."""
    if isinstance(cell, str):
        if cell.replace(".", "", 1).isdecimal() and not cell.endswith(".0"):
            return cell  # most cells of a wide table are such figures
        text = scrub(cell).strip()
        if "\r" in text:
            text = unix_lines(text)
        if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text):
            return text[:-2]
        if not text.startswith(("[", "{")):
            return _BOOLEANS.get(text, text)
        try:
            cell = orjson.loads(orjson.dumps(nested(text), option=orjson.OPT_NON_STR_KEYS))
        except (BadCell, orjson.JSONEncodeError):  # words in brackets, or a literal such as [...]
            return text
    if isinstance(cell, Mapping | list | tuple):
        return orjson.dumps(_plain(cell, 1), option=orjson.OPT_SORT_KEYS).decode() if cell else ""
    return _scalar_text(cell)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _scalar_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(cell).removesuffix(".0")
    if isinstance(cell, int) and cell.bit_length() > 1024:
        raise BadRow("A number is too large.")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return scrub(cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell))


def _plain(value: object, depth: int) -> object:
    """Copy a nested value, leaving only what JSON can hold and what may be stored."""
    if isinstance(value, Mapping | list | tuple) and depth > MAX_NESTING:
        raise BadRow(f"A value is nested more than {MAX_NESTING} levels deep.")
    if isinstance(value, Mapping):
        return {
            _scalar_text(key): _plain(item, depth + 1)
            for key, item in value.items()
            if item is not None and _scalar_text(key).lower() != "access_token"
        }
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    if value is None or isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**63):
        return value
    return _scalar_text(value)
