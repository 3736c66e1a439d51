"""Short values that ads are grouped by. Two spellings that look alike become one."""

import re
import unicodedata
from collections.abc import Mapping

from talkpoint_ingest.cells import MISSING, BadCell, as_text, strings
from talkpoint_ingest.limits import MAX_LABEL_CHARS
from talkpoint_ingest.scrub import scrub
from talkpoint_ingest.texts import own_words

_CURRENCY = re.compile(r"[A-Z]{3}")


def label(cell: object) -> str | None:
    """Read a theme, funder or page name."""
    items = strings(cell) if isinstance(cell, str) else cell if isinstance(cell, list) else [cell]
    if any(isinstance(item, Mapping | list | tuple) for item in items):
        raise BadCell("not text")
    parts = (scrub(item).strip() if isinstance(item, str) else as_text(item) for item in items)
    text = ", ".join(filter(None, parts))
    if len(text) > MAX_LABEL_CHARS:
        raise BadCell(f"longer than {MAX_LABEL_CHARS} characters")
    return unicodedata.normalize("NFC", text).replace("\xa0", " ") or None


def currency(cell: object) -> str:
    code = cell.strip().upper() if isinstance(cell, str) else ""
    if not _CURRENCY.fullmatch(code):
        raise BadCell("not a currency code such as USD")
    return code


def meta_extra(cell: object) -> str:
    """Read one of Meta's fields that an ad has no place for. Lists read as in the web export."""
    if isinstance(cell, str):
        cell = strings(cell)
    elif not isinstance(cell, list) or not all(isinstance(item, str) for item in cell):
        return as_text(cell)
    text = as_text(own_words(",".join(cell)))
    return "" if text in MISSING else text
