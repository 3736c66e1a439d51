"""From an upload to its tables: recognises each format by content and opens archives."""

import errno
import gzip
import io
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest import limits
from talkpoint_ingest.formats import delimited, json_records
from talkpoint_ingest.formats.table import Table
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.scrub import shown

_START_CHARS = 1 << 16
_BUFFER_BYTES = 1 << 18
_DATA_SUFFIXES = frozenset(
    {"", ".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson"}
    | {".xlsx", ".xlsm", ".parquet", ".pq", ".gz", ".zip"}
)
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF-": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"\xfd7zXZ": "an xz archive",
    b"BZh91AY": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"SQLite format": "a SQLite database",
    b"X\n\0\0\0": "an R data file",
    b"RDX": "an R data file",
    b"<!DOCTYPE": "a web page",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML file",
}
_USE_INSTEAD = "Save the ads as CSV, XLSX, JSON, JSON Lines or Parquet, plain, gzipped or zipped."


class Unpacker:
    """One pass over an upload. Each table can be read until the next is asked for."""

    def __init__(self, size: int, options: ReadOptions, notes: Notes) -> None:
        self.member = ""  # the file in an archive that is open, for messages
        self._options = options
        self._notes = notes
        self._unpacked = self._files = 0
        self._allowance = min(
            limits.MAX_UNPACKED_BYTES,
            max(limits.ALWAYS_UNPACKED_BYTES, size * limits.MAX_PACKING_RATIO),
        )

    def tables(
        self, stream: "io.BufferedReader[Any]", layers: int = 0
    ) -> Generator[Table, None, None]:
        magic = stream.peek(512)[:512]
        if layers > limits.MAX_ARCHIVE_LAYERS:
            raise TooLarge(f"Archives are nested more than {limits.MAX_ARCHIVE_LAYERS} deep.")
        for signature, kind in _OTHER_FORMATS.items():
            if magic.startswith(signature):
                raise InvalidInput(f"This is {kind}. {_USE_INSTEAD}")
        if magic[257:263] in (b"ustar\0", b"ustar "):
            raise InvalidInput(f"This is a tar archive. {_USE_INSTEAD}")
        if magic.startswith(b"\x1f\x8b"):
            with _seekable(stream, layers) as file, gzip.GzipFile(fileobj=file) as inner:
                # gzip states no size to trust, so measure it before any row is stored.
                while chunk := inner.read(_BUFFER_BYTES):
                    self._count(len(chunk))
                inner.rewind()
                yield from self.tables(_buffered(inner), layers + 1)
        elif magic.startswith((b"PK\3\4", b"PK\5\6")):
            with _seekable(stream, layers) as file:
                yield from self._zip(file, layers)
        elif magic.startswith(b"PAR1\x15"):
            from talkpoint_ingest.formats import parquet

            with _seekable(stream, layers) as file:
                yield parquet.read(file, self._count_parquet)
        else:
            yield from self._text(stream)

    def _text(self, stream: "io.BufferedReader[Any]") -> Iterator[Table]:
        try:
            text = io.TextIOWrapper(stream, encoding=self._options.encoding or "utf-8-sig")
        except (LookupError, ValueError):
            raise InvalidInput(
                f"There is no encoding {shown(self._options.encoding or '')}. "
                "Give --encoding a name such as utf-8, cp1252 or utf-16."
            ) from None
        try:
            start = text.read(_START_CHARS).removeprefix("\ufeff")
            start += text.readline(limits.MAX_ROW_CHARS)
            if start.count("\0") * 4 > len(start):
                raise UnicodeError
            if json_records.recognises(start):
                yield json_records.read(start, text)
            else:
                yield delimited.read(start, text, self._options)
        finally:
            if not stream.closed:
                text.detach()

    def _zip(self, file: IO[bytes], layers: int) -> Iterator[Table]:
        with zipfile.ZipFile(file) as archive:
            members = sorted(archive.infolist(), key=lambda member: member.filename)
            sizes = {member.filename: member.file_size for member in members}
            self._files += len(members)
            if self._files > limits.MAX_ARCHIVE_FILES:
                raise TooLarge(f"It holds more than {limits.MAX_ARCHIVE_FILES:,} files.")
            if any(member.flag_bits & 1 for member in members):
                raise InvalidInput("The archive needs a password. Unpack it first.")
            if "xl/workbook.xml" in sizes:
                yield from self._workbook(file, sizes)
                return
            if sizes.keys() & {"mimetype", "[Content_Types].xml", "Index/Document.iwa"}:
                raise InvalidInput(f"This is an office document other than XLSX. {_USE_INSTEAD}")
            data = [member for member in members if self._is_data(member)]
            self._count(sum(member.file_size for member in data))  # zipfile reads no more
            outer = self.member
            for member in data:
                self.member = shown(member.filename) if len(data) > 1 else outer
                with archive.open(member) as inner:
                    yield from self.tables(_buffered(inner), layers + 1)
            self.member = outer

    def _workbook(self, file: IO[bytes], sizes: dict[str, int]) -> Iterator[Table]:
        from talkpoint_ingest.formats import xlsx

        self._count(sum(sizes.values()))
        held = sum(size for name, size in sizes.items() if not name.startswith("xl/worksheets/"))
        if held > limits.MAX_WORKBOOK_STRING_BYTES:
            raise TooLarge(
                f"The workbook holds more than {limits.MAX_WORKBOOK_STRING_BYTES >> 20} MiB "
                "of distinct text. Save it as CSV."
            )
        yield from xlsx.read(file, self._options, self._notes)

    def _is_data(self, member: zipfile.ZipInfo) -> bool:
        path = PurePosixPath(member.filename)
        is_junk = path.name.startswith((".", "~$")) or path.name in ("Thumbs.db", "desktop.ini")
        if member.is_dir() or is_junk or "__MACOSX" in path.parts:
            return False
        if path.suffix.lower() in _DATA_SUFFIXES and path.stem.lower() not in ("readme", "license"):
            return True
        kind = shown(path.name if path.suffix.lower() in _DATA_SUFFIXES else f"*{path.suffix}")
        self._notes.add(f"Skipped {kind} in the archive, which is not a format for ads")
        return False

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._allowance:
            raise TooLarge(
                f"It unpacks to more than {self._allowance >> 20:,} MiB. The limit is "
                f"{limits.MAX_UNPACKED_BYTES >> 30} GiB, or {limits.MAX_PACKING_RATIO} times the "
                "packed size. Split it, or send it unpacked."
            )

    def _count_parquet(self, size: int) -> None:
        # Parquet stores a repeated text once, so honest files can pack beyond any ratio.
        self._allowance = min(self._allowance + size, limits.MAX_UNPACKED_BYTES)
        self._count(size)


@contextmanager
def named_failures(encoding: str | None) -> Iterator[None]:
    """Turn what decoders and decompressors raise, at any row, into a cause and a fix."""
    try:
        yield
    except UnicodeError:
        raise InvalidInput(
            f"This is not {shown(encoding) if encoding else 'UTF-8'} text. Save it as UTF-8, or "
            "name its encoding: --encoding cp1252 for Excel's CSV in Western Europe and the "
            "Americas, --encoding utf-16 for its Unicode Text."
        ) from None
    except (EOFError, OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        # Decompressors set no errno, and a bad offset in a zip is EINVAL. The rest is our disk.
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise InvalidInput("The file is damaged or cut short. Download or save it again.") from None
    except NotImplementedError:
        raise InvalidInput("The archive's compression is not supported. Unpack it first.") from None


def _buffered(inner: Any) -> "io.BufferedReader[Any]":
    return io.BufferedReader(inner, _BUFFER_BYTES)


@contextmanager
def _seekable(stream: IO[bytes], layers: int) -> Iterator[IO[bytes]]:
    """A packed file is copied to a file without a name, which no crash can leave behind."""
    if not layers:
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy
