"""Reading and storing ads, before any embedding, beside the least that the job could take."""

import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import polars as pl
from benchmarks.speed.load import WEB_EXPORT, Row, peak_memory, sooner, timed
from tests.support.servers import Server, finish

ADS, RUNS = 100_000, 7


def repeated_export(path: Path, ads: int) -> Path:
    """Write the web export's rows again and again, under new ids."""
    with zipfile.ZipFile(WEB_EXPORT) as archive:
        table = pl.read_csv(archive.read(archive.namelist()[0]), infer_schema=False)
    with path.open("wb") as file:
        for start in range(0, ads, len(table)):
            ids = pl.col("ad_archive_id") + str(start)
            table.head(ads - start).with_columns(ids).write_csv(file, include_header=not start)
    return path


def rows(folder: Path) -> Iterator[Row]:
    path = repeated_export(folder / "ads.csv", ADS)
    for run in range(RUNS):
        ours, memory = _store(path, folder / str(run))
        bare = timed(partial(_bare_insert, path, folder / f"{run}.sqlite"))
        row = sooner(f"Read and store {ADS:,} uploaded ads", ours, bare, "polars and SQLite")
        yield row._replace(ratio=f"{ours / bare:.1f} times as long; {memory}")
    ours, memory = _store(repeated_export(path, 10 * ADS), folder / "large")
    yield Row(f"Read and store {10 * ADS:,} uploaded ads", f"{ours:.0f} s", "", memory)


def _store(path: Path, folder: Path) -> tuple[float, str]:
    with Server(folder) as server:
        client = server.client
        client.put_project("p")
        job = client.start_import("p", path)
        return timed(lambda: finish(client, job)), peak_memory(server)


def _bare_insert(path: Path, database: Path) -> None:
    table = pl.read_csv(path, infer_schema=False)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(f"CREATE TABLE ads ({', '.join(table.columns)})")
        marks = ", ".join("?" * table.width)
        connection.executemany(f"INSERT INTO ads VALUES ({marks})", table.iter_rows())
