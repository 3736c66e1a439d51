"""Parquet files. pyarrow reads them, because polars can abort the process on a damaged one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]

from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest.formats.table import Row, Table
from talkpoint_ingest.limits import MAX_PARQUET_ROWS

_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 16


def read(stream: IO[bytes], count_bytes: Callable[[int], None]) -> Table:
    """``count_bytes`` hears how much each batch unpacks to, and may raise."""
    with _named_failure():
        file = pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        header, length = file.schema_arrow.names, file.metadata.num_rows
    if length > MAX_PARQUET_ROWS:
        raise TooLarge(f"It has {length:,} rows. The limit is {MAX_PARQUET_ROWS:,}. Split it.")
    return Table(header, _rows(file, count_bytes), length=length)


def _rows(file: Any, count_bytes: Callable[[int], None]) -> Iterator[Row]:
    number = 0
    with _named_failure():
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            batch.validate(full=True)
            count_bytes(batch.nbytes)
            for row in zip(*map(_values, batch.columns), strict=True):
                number += 1
                if any(cell is not None and cell != "" for cell in row):
                    yield number, row
        if number != file.metadata.num_rows:
            raise ValueError


def _values(column: Any) -> Any:
    if pa.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds
        column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return column.to_pylist()


@contextmanager
def _named_failure() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InvalidInput("The Parquet file is damaged or cut short. Export it again.") from None
