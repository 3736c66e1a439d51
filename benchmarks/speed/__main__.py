"""Runs the named parts, or all that compare with a peer, and prints one table."""

import argparse
import tempfile
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.speed.load import Row

WITH_PEERS = ["mapping", "embedding", "discovery", "gateway"]


def rows(parts: list[str]) -> Iterator[Row]:
    for part in parts:
        with tempfile.TemporaryDirectory() as folder:
            yield from import_module(f"benchmarks.speed.{part}").rows(Path(folder))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"Of {', '.join(WITH_PEERS)}, importing and scale.")
print_table(
    ["Case", "talkpoint", "Against", "Ratio"], rows(parser.parse_args().parts or WITH_PEERS)
)
