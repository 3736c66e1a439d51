"""Ad ids: repaired where that is exact, and otherwise made from the row's content."""

import re
import sqlite3
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from hashlib import blake2b

import orjson

from talkpoint_core.ads import Ad
from talkpoint_ingest.cells import MISSING_FIGURE, BadRow, as_text
from talkpoint_ingest.limits import MAX_ID_CHARS
from talkpoint_ingest.names import is_row_index, key
from talkpoint_ingest.scrub import scrub

_WHOLE_FLOAT = re.compile(r"(\d+)\.0+")
_KEPT_AS_TEXT = re.compile(r'(?:="|\')(\d+)"?')  # two ways to shield digits from a spreadsheet
_SCIENTIFIC = re.compile(r"(\d)(?:[.,](\d+))?[eE]\+(\d\d)")
_URL_ID = re.compile(r"[?&]id=(\d{1,30})\b")
_DECIMAL = re.compile(r"-?\d{1,30}(?:[.,]\d+)?(?:[eE][+-]?\d\d?)?")
_DATE = re.compile(r"(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})(?:[T ](\d\d?):(\d\d).*)?")
_EXACT_IN_FLOAT = 2**53
_SHORTENED_FROM = 10**11  # where spreadsheets start to show, and save, six digits and an exponent


def given(cell: object, *, exact: bool) -> str | None:
    """Return the id that a cell holds, or None if it is missing or has lost digits.

    With ``exact``, a string keeps its spaces and may be a word such as NA.
    """
    if not isinstance(cell, str):
        if isinstance(cell, bool | Mapping | list | tuple):
            raise BadRow("The id is neither text nor a number.")
        if isinstance(cell, float) and abs(cell) >= _EXACT_IN_FLOAT:
            return None
        if isinstance(cell, float) and cell > 1000 * _SHORTENED_FROM and cell % 10**9 == 0:
            return None  # 1.20158E+15, saved again as a number
        cell = as_text(cell)
    if len(cell) > MAX_ID_CHARS:
        raise BadRow(f"The id has {len(cell):,} characters. The limit is {MAX_ID_CHARS}.")
    if cell.isdigit():
        return cell
    text = scrub(cell)
    if exact and text != cell:
        raise BadRow("The id holds a NUL, a broken character or an access token.")
    bare = text.strip()
    if not bare or (not exact and bare in MISSING_FIGURE):
        return None
    if match := _WHOLE_FLOAT.fullmatch(bare) or (not exact and _KEPT_AS_TEXT.fullmatch(bare)):
        return match[1]
    if match := _SCIENTIFIC.fullmatch(bare):
        return _expanded(match[1] + (match[2] or ""), int(match[3]))
    return text if exact else bare


def in_url(cell: object) -> str | None:
    match = _URL_ID.search(cell) if isinstance(cell, str) else None
    return match[1] if match else None


def from_content(ad: Ad, own: Mapping[str, str], damaged: str) -> str:
    """Make an id that outlasts reordering the rows or columns and saving in another format."""
    content = [
        [" ".join(unicodedata.normalize("NFC", text).split()) for text in ad.texts],
        [ad.theme, ad.funder, ad.page_name, ad.start_date, ad.end_date, ad.currency],
        [ad.spend_lower, ad.spend_upper, ad.impressions_lower, ad.impressions_upper],
        [ad.demographics, ad.regions, _as_saved(damaged)],
        sorted(
            (key(name), _as_saved(text)) for name, text in own.items() if not is_row_index(name)
        ),
    ]
    return "row-" + blake2b(orjson.dumps(content), digest_size=10).hexdigest()


class Repeats:
    """Numbers the rows that have the same content. The tally is on disk, so memory stays flat."""

    def __init__(self) -> None:
        self._tally = sqlite3.connect("", check_same_thread=False)
        self._tally.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, times INT) WITHOUT ROWID")

    def distinct(self, made_id: str) -> str:
        [times] = self._tally.execute(
            "INSERT INTO seen VALUES (?, 1) "
            "ON CONFLICT (id) DO UPDATE SET times = times + 1 RETURNING times",
            (made_id,),
        ).fetchone()
        return made_id if times == 1 else f"{made_id}-{times}"

    def close(self) -> None:
        self._tally.close()


def _expanded(digits: str, exponent: int) -> str | None:
    value = Decimal(digits).scaleb(exponent + 1 - len(digits))
    # Up to 15 digits nothing rounds to 13 or 14, so those have only dropped trailing zeros.
    complete = len(digits) > exponent or (exponent < 15 and len(digits) > 12)
    if value < _SHORTENED_FROM or (complete and value < _EXACT_IN_FLOAT):
        return str(int(value)) if value == int(value) else None
    return None


def _as_saved(text: str) -> str:
    """Reduce a value to what a spreadsheet keeps of it."""
    if _DECIMAL.fullmatch(text):
        number = float(text.replace(",", "."))
        return f"{number:.6g}" if abs(number) >= _SHORTENED_FROM else f"{number:.11g}"
    if match := _DATE.fullmatch(text):
        parts = [int(part or 0) % 100 for part in match.groups()]
        return str(sorted(parts[:3]) + parts[3:])
    return text
