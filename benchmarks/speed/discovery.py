"""Discovery on the web export, each side from a cold start of its process."""

import csv
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import bertopic
from benchmarks.speed.load import WEB_EXPORT, Row, sooner, timed
from tests.support.servers import run_cli

from talkpoint_core.ads import Ad
from talkpoint_core.presets import PRESETS
from talkpoint_ingest import ReadOptions, open_ads


def rows(folder: Path) -> Iterator[Row]:
    with open_ads(WEB_EXPORT, WEB_EXPORT.name, ReadOptions()) as file:
        texts = [text for _, ad in file if isinstance(ad, Ad) for text in ad.texts]
    distinct = list(dict.fromkeys(texts))
    with (path := folder / "distinct.csv").open("w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows([("id", "text"), *enumerate(distinct)])
    for case, source, group in [
        ("every row", WEB_EXPORT, texts),
        ("distinct texts", path, distinct),
    ]:
        ours = timed(partial(_discover, source, folder / case))
        theirs = timed(partial(bertopic, [group], PRESETS["default"].base_model))
        yield sooner(f"Discovery, file to report, {case}", ours, theirs, "BERTopic, MiniLM")
    helping = partial(subprocess.check_output, [sys.executable, "-m", "talkpoint", "--help"])
    yield Row("`talkpoint --help`", f"{min(timed(helping) for _ in range(5)):.2f} s", "", "")


def _discover(source: Path, folder: Path) -> None:
    run_cli("discover", source, "--out", folder, "--data-dir", folder / "data").check_returncode()
