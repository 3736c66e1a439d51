"""A file to ads."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.errors import InvalidInput, TooLarge
from talkpoint_ingest.formats.table import Table
from talkpoint_ingest.ids import Repeats
from talkpoint_ingest.limits import MAX_UPLOAD_BYTES
from talkpoint_ingest.notes import Notes
from talkpoint_ingest.options import ReadOptions
from talkpoint_ingest.scrub import scrub
from talkpoint_ingest.tables import TableReader
from talkpoint_ingest.unpacking import Unpacker, named_failures

_PROGRESS_EVERY = 256


@contextmanager
def open_ads(path: Path, name: str, options: ReadOptions) -> Iterator["AdFile"]:
    """Open a file of any supported format. ``name`` is only for messages.

    Opening and iterating raise InvalidInput or TooLarge if the file cannot be read.
    """
    with closing(AdFile(path, name, options)) as ads:
        yield ads


class AdFile:
    """Gives ``(row number, Ad | Rejected)`` once for each data row that is not blank."""

    def __init__(self, path: Path, name: str, options: ReadOptions) -> None:
        self.columns: dict[str, str] = {}
        self.progress = 0.0
        self._path, self._name, self._options = path, scrub(name), options
        self._notes = Notes()
        self._results = self._read()
        # Reading one row now fills in the columns, and refuses most bad files before any work.
        self._first = list(islice(self._results, 1))

    @property
    def warnings(self) -> list[str]:
        return self._notes.lines()

    def __iter__(self) -> Iterator[tuple[int, Ad | Rejected]]:
        first, self._first = self._first, []
        return chain(first, self._results)

    def close(self) -> None:
        self._results.close()

    def _read(self) -> Generator[tuple[int, Ad | Rejected], None, None]:
        size = self._path.stat().st_size
        unpacker = Unpacker(size, self._options, self._notes)
        try:
            if size > MAX_UPLOAD_BYTES:
                raise TooLarge(f"It is over {MAX_UPLOAD_BYTES >> 30} GiB. Compress or split it.")
            with (
                self._path.open("rb") as file,
                closing(unpacker.tables(file)) as tables,
                closing(Repeats()) as repeats,
                named_failures(self._options.encoding),
            ):
                count = 0
                for reader in self._readers(tables, unpacker):
                    length = reader.table.length
                    for result in reader.results(repeats):
                        count += 1
                        if count % _PROGRESS_EVERY == 0:
                            done = result[0] / length if length else file.tell() / size
                            self.progress = max(self.progress, min(done, 0.99))
                        yield result
                    self.columns = reader.layout.taken() | self.columns
        except (InvalidInput, TooLarge) as error:
            kind = TooLarge if isinstance(error, TooLarge) else InvalidInput
            where = ", ".join(filter(None, [self._name, unpacker.member]))
            raise kind(f"{where}: {error}") from None
        if not count:
            self._notes.add("There are no rows under the header")
        self.progress = 1.0

    def _readers(self, tables: Iterator[Table], unpacker: Unpacker) -> Iterator[TableReader]:
        """Pass on the tables that hold ads. The others are an error only if there is none."""
        first_problem, any_read = "", False
        for position, table in enumerate(tables):
            if not table.header:
                continue
            table.place = self._notes.place = ", ".join(
                filter(None, [unpacker.member, table.place])
            )
            again = partial(self._again, position)
            reader = TableReader(table, again, self._options, self._notes)
            if problem := reader.shortfall():
                problem = f"In {table.place}: {problem}" if table.place else problem
                self._notes.add(f"Skipped a table. {problem.removesuffix('.')}")
                first_problem = first_problem or problem
                continue
            any_read = True
            self.columns = reader.layout.taken() | self.columns
            yield reader
        if not any_read:
            nothing = " ".join(["It is empty, or holds no table of ads.", *self.warnings])
            raise InvalidInput(first_problem or nothing)

    @contextmanager
    def _again(self, position: int) -> Iterator[Table]:
        unpacker = Unpacker(self._path.stat().st_size, self._options, Notes())
        with self._path.open("rb") as file, closing(unpacker.tables(file)) as tables:
            yield next(islice(tables, position, None))
