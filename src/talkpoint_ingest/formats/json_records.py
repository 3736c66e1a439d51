"""JSON and JSON Lines: records, arrays of them, API pages and pandas' own layouts."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, TextIO

from talkpoint_core.ads import Rejected
from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest import names
from talkpoint_ingest.formats.table import Row, Table
from talkpoint_ingest.limits import MAX_COLUMNS, MAX_NESTING, MAX_ROW_CHARS
from talkpoint_ingest.scrub import shown

_WRAPPERS = ("data", "ads", "results", "records", "items", "rows", "pages")
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*[\[{"\]])')
_AFTER_REMARK = re.compile(r'\s*(?:(?:```|//|#|/\*).*\n\s*){1,20}[\[{][\s{]*"')
_NOT_SPACE = re.compile(r"\S")
_CHUNK_CHARS = 1 << 20
_HEADER_RECORDS = 100
_TOO_DEEP = f"The JSON is nested more than {MAX_NESTING} levels deep."
_TOO_LONG = f"One JSON record is longer than {MAX_ROW_CHARS:,} characters."


def recognises(start: str) -> bool:
    if _AFTER_REMARK.match(start):
        raise InvalidInput("The JSON has a comment or a code fence above it. Remove that line.")
    return bool(_START.match(start))


def read(start: str, text: TextIO) -> Table:
    """Read a file whose first characters, ``start``, have been taken from ``text``."""
    lines = re.findall(r".*\n|.+", start)
    whole = [_is_object(line) for line in islice(filter(str.strip, lines), 3)]
    if whole[0] or (len(whole) > 1 and all(whole[1:]) and start.lstrip()[0] == "{"):
        records = _by_line(chain(lines, iter(lambda: text.readline(MAX_ROW_CHARS), "")))
    else:
        records = enumerate(_Document(start, text).records(), 1)
    header: list[Any] = []
    rows = _as_rows(records, header)
    first = list(islice(rows, _HEADER_RECORDS))
    if not header and first and isinstance(first[0][1], Rejected):
        raise InvalidInput(first[0][1].reason)
    return Table(header, chain(first, rows), grows=True)


def _is_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and json.loads(line) is not None
    except (ValueError, RecursionError):
        return False


def _as_rows(records: Iterator[tuple[int, Any]], header: list[Any]) -> Iterator[Row]:
    known: set[str] = set()
    for number, record in records:
        if isinstance(record, Rejected):
            yield number, record
        elif not isinstance(record, dict):
            yield number, Rejected(None, "The record is not a JSON object.")
        elif record.keys() == {"error"}:
            error = record["error"]
            said = shown(str(error.get("message") if isinstance(error, dict) else error))
            yield number, Rejected(None, f"This is an API error in place of ads: {said}.")
        elif any(value is not None and value != "" for value in record.values()):
            if not known.issuperset(record):
                header += [name for name in record if name not in known]
                known.update(record)
                if len(header) > MAX_COLUMNS:
                    raise TooLarge(f"The records have more than {MAX_COLUMNS:,} different keys.")
            yield number, list(map(record.get, header))


def _by_line(lines: Iterator[str]) -> Iterator[tuple[int, Any]]:
    """Number records by line, or one after another where a line holds a page of them."""
    number = 0
    for line_number, line in enumerate(lines, 1):
        if len(line) >= MAX_ROW_CHARS:
            raise TooLarge(f"Line {line_number} is longer than {MAX_ROW_CHARS:,} characters.")
        try:
            records = list(_unwrapped(json.loads(line), 0)) if line.strip() else []
        except ValueError:
            records = [Rejected(None, f"Line {line_number} is not valid JSON.")]
        except (RecursionError, TooLarge):
            records = [Rejected(None, _TOO_DEEP)]
        for record in records:
            number = max(number + 1, line_number)
            yield number, record


def _unwrapped(value: Any, depth: int) -> Iterator[Any]:
    if depth > MAX_NESTING:
        raise TooLarge(_TOO_DEEP)
    inner = _contents(value) if isinstance(value, dict) else value
    if isinstance(inner, list):
        for item in inner:
            yield from _unwrapped(item, depth + 1)
    else:
        yield value


def _contents(value: dict[str, Any]) -> list[Any] | None:
    """Return what an object wraps, or None if it is a record itself."""
    for name in _WRAPPERS:
        if isinstance(items := value.get(name), list) and _wraps(value, items):
            if isinstance(columns := value.get("columns"), list):  # pandas, orient="split"
                return [
                    dict(zip(map(str, columns), row, strict=False))
                    if isinstance(row, list)
                    else row
                    for row in items
                ]
            return items
    if not value or "error" in value or not all(isinstance(v, dict) for v in value.values()):
        return None
    if not _is_record(value):  # pandas, orient="index"
        return list(value.values())
    labels = dict.fromkeys(chain.from_iterable(value.values()))
    if labels and all(map(str.isdigit, labels)):  # pandas, orient="columns"
        return [{name: cells.get(label) for name, cells in value.items()} for label in labels]
    return None


def _wraps(value: dict[str, Any], items: list[Any]) -> bool:
    """An object with an ``id`` or a ``message`` is a page only if its items have the texts."""
    if _is_record(value):
        return False
    if not any(key in names.FIELDS["id"] or names.is_text(key) for key in map(names.key, value)):
        return True
    return any(isinstance(item, dict) and _is_record(item) for item in items)


def _is_record(value: dict[str, Any]) -> bool:
    keys = map(names.key, value)
    return any(key in names.PLAIN_TEXT or key.startswith("ad_creative_") for key in keys)


class _Document:
    """Walks the arrays and pages around the records, and leaves each record to ``json``."""

    def __init__(self, start: str, text: TextIO) -> None:
        self._buffer, self._at, self._lines_before = start, 0, 0
        self._last_chars = 0
        self._text = text
        self._decode = json.JSONDecoder().raw_decode

    def records(self) -> Iterator[Any]:
        while self._peek():
            yield from self._any(0)
            self._skip(",")

    def _any(self, depth: int) -> Iterator[Any]:
        if depth > MAX_NESTING:
            raise TooLarge(_TOO_DEEP)
        if self._skip("["):
            for _ in self._entries("]"):
                yield from self._any(depth + 1)
            return
        try:
            value = self._value(_CHUNK_CHARS if self._peek() == "{" else MAX_ROW_CHARS)
        except _Long:
            if self._peek() != "{":
                raise
            yield from self._long_object(depth)
        else:
            yield from _unwrapped(value, depth)

    def _long_object(self, depth: int) -> Iterator[Any]:
        self._expect("{")
        rest: dict[str, Any] = {}
        wraps, chars = False, 0
        for _ in self._entries("}"):
            name = str(self._value(MAX_ROW_CHARS))
            self._expect(":")
            is_page = name in _WRAPPERS and "columns" not in rest and not _is_record(rest)
            if is_page and self._peek() == "[":
                wraps = True
                yield from self._any(depth + 1)
                continue
            rest[name] = self._value(MAX_ROW_CHARS)
            chars += len(name) + self._last_chars
            if chars > MAX_ROW_CHARS:
                raise _Long
        if not wraps:
            yield from _unwrapped(rest, depth)

    def _entries(self, closer: str) -> Iterator[None]:
        while not self._skip(closer):
            yield
            if self._peek() != closer:
                self._expect(",")

    def _value(self, limit: int) -> Any:
        self._peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
            except RecursionError:
                raise TooLarge(_TOO_DEEP) from None
            except ValueError as error:
                failed_at = getattr(error, "pos", self._at)
                # Only a failure at the buffer's end, or in an open string, may be cured by more.
                may_go_on = len(self._buffer) - failed_at < 16 or "Unterminated" in str(error)
                if may_go_on and len(self._buffer) - self._at > limit:
                    raise _Long from None
                if not (may_go_on and self._fill()):
                    raise self._invalid(failed_at) from None
            else:
                if len(self._buffer) - end > 2 or not self._fill():  # a number can be cut in two
                    self._last_chars, self._at = end - self._at, end
                    return value

    def _peek(self) -> str:
        while not (match := _NOT_SPACE.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            if not self._fill():
                return ""
        self._at = match.start()
        return match[0]

    def _skip(self, mark: str) -> bool:
        found = self._peek() == mark
        self._at += found
        return found

    def _expect(self, mark: str) -> None:
        if not self._skip(mark):
            raise self._invalid(self._at)

    def _fill(self) -> bool:
        if more := self._text.read(_CHUNK_CHARS):
            self._lines_before += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _invalid(self, at: int) -> InvalidInput:
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        return InvalidInput(
            f"The JSON is broken or cut short at line {line}. Repair it or export it again."
        )


class _Long(TooLarge):
    """An object that is too long to decode in one piece."""

    def __init__(self) -> None:
        super().__init__(f"{_TOO_LONG} Save the ads as an array of records or as JSON Lines.")
