"""How long the analyses take on 100,000 ads: at rest, after new ads, and after a catalogue edit.

The ads are the rows of Meta's web export, repeated under new ids. Server and client share this
process, so CPU time covers both, on every thread.
"""

import argparse
import csv
import io
import os
import time
import uuid
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs

from benchmarks.harness import ROOT, print_table

from talkpoint.cli.session import connect
from talkpoint.client import Client

PROJECT = "analyses"
SLICE = "age=55%2B&region=Texas"
QUESTIONS = [
    "accounting",
    f"accounting?by=funder&{SLICE}",
    "accounting?by=argument&by=funder&by=month",
    "accounting?by=theme&by=column:languages&where=publisher_platforms=facebook",
    "audiences",
    "audiences?by=region",
    f"audiences?by=gender&{SLICE}",
    "audiences?only=age",
    "events?date=2024-07-21&days=120",
    f"events?date=2024-07-21&{SLICE}",
    "timeline?period=week",
    f"timeline?by=funder&{SLICE}",
    f"ads?{SLICE}",
    "facets",
]


@contextmanager
def large_project(
    command: str, description: str | None
) -> Iterator[tuple[Client, Iterator[dict[str, str]], argparse.Namespace]]:
    """A client of a server that has `PROJECT`, endless further rows, and the command's options."""
    data = os.environ.get("TALKPOINT_TEST_DATA", ROOT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(command, description=description)
    parser.add_argument("--data", type=Path, default=Path(data))
    parser.add_argument("--ads", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--data-dir", type=Path, help="keep the project; a rerun times a restart")
    options = parser.parse_args()
    export = options.data / "exports" / "meta-web-export.zip"
    rows = _repeated(export)
    with (
        TemporaryDirectory() as scratch,
        connect(options.data_dir or Path(scratch), None) as client,
    ):
        if client.put_project(PROJECT).ads < options.ads:
            _fill(client, export, rows, options.ads, Path(scratch, "ads.csv"))
        yield client, rows, options


def main() -> None:
    with large_project("python -m benchmarks.analyses", __doc__) as (client, rows, options):

        def ask(question: str) -> object:
            name, _, query = question.partition("?")
            return client.call("GET", f"/projects/{PROJECT}/analyses/{name}", **parse_qs(query))

        def timed(question: str, new_ads: int) -> str:
            times = []
            for _ in range(options.repeats):
                if new_ads:
                    client.add_ads(PROJECT, list(islice(rows, new_ads)))
                times.append(seconds(partial(ask, question)))
            return shown(*map(median, zip(*times, strict=True)))

        print(f"{client.project(PROJECT).ads:,} ads. Seconds, wall (CPU).")
        print(f"The very first question: {shown(*seconds(partial(ask, QUESTIONS[0])))}\n")
        print_table(
            ["Question", "At rest", "After 100 new ads"],
            [(f"`{question}`", timed(question, 0), timed(question, 100)) for question in QUESTIONS],
        )
        print(f"\nAccounting after 1,000 new ads: {timed(QUESTIONS[0], 1000)}")
        client.add_arguments(PROJECT, [{"text": f"Vote for measure {uuid.uuid4().hex}."}])
        while client.arguments(PROJECT).ads_pending:
            time.sleep(0.5)
        print(f"Accounting after a remap: {shown(*seconds(partial(ask, QUESTIONS[0])))}")


def _repeated(export: Path) -> Iterator[dict[str, str]]:
    with zipfile.ZipFile(export) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".csv"))
        rows = list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))
    return (row | {"ad_archive_id": uuid.uuid4().hex[:16]} for row in cycle(rows))


def _fill(
    client: Client, export: Path, rows: Iterator[dict[str, str]], ads: int, path: Path
) -> None:
    if not client.project(PROJECT).catalogue_version:
        client.wait(client.start_import(PROJECT, export))
        client.wait(client.start_discovery(PROJECT))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(next(rows)))
        writer.writeheader()
        writer.writerows(islice(rows, ads - client.project(PROJECT).ads))
    if error := client.wait(client.start_import(PROJECT, path)).error:
        raise SystemExit(error)


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def shown(wall: float, cpu: float) -> str:
    return f"{wall:.2f} ({cpu:.2f})"


if __name__ == "__main__":
    main()
