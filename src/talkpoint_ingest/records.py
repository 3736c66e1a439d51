"""One JSON record of the live routes to an ad."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest import dates, names
from talkpoint_ingest.layout import lay_out
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.readers import Readers
from talkpoint_ingest.rows import RowParser

_MAX_CACHED_CHARS = 10_000
_READERS = Readers(lambda cell: dates.day(cell, None), "amount", exact=True)


def parse_record(record: object, number: int = 1, notes: Notes | None = None) -> Ad | Rejected:
    """Read a record as a file's row is read, but take its strings literally. Never raises."""
    if not isinstance(record, Mapping) or not all(isinstance(name, str) for name in record):
        return Rejected(None, "An ad is a JSON object, with an id and a text.")
    header = tuple(record)
    make = _parser if sum(map(len, header)) <= _MAX_CACHED_CHARS else _parser.__wrapped__
    try:
        parser = make(header)
    except TooLarge as error:
        return _rejected(record, str(error))
    except InvalidInput:
        return _rejected(record, 'Several fields could be the text. Name one of them "text".')
    return parser.parse(tuple(record.values()), number, notes or Notes())


@lru_cache(maxsize=256)
def _parser(header: tuple[str, ...]) -> RowParser:
    """The API's own names win over any others."""
    has_body = any(names.META_BODY.fullmatch(names.key(name)) for name in header)
    options = ReadOptions(
        text_column="text" if "text" in header else None,
        id_column="id" if "id" in header else None,
    )
    layout = lay_out(header, options)
    if has_body and options.text_column:
        layout.fields["spare_text"] = lay_out(header, ReadOptions()).fields["text"]
    return RowParser(layout, _READERS)


def _rejected(record: Mapping[str, Any], reason: str) -> Rejected:
    known_by = parse_record({"id": record["id"]}).id if record.get("id") is not None else None
    return Rejected(known_by, reason)
