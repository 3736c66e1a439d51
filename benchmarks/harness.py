"""What the benchmarks share: the peers' programs, and the table that each prints."""

import json
import subprocess
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]


def peer(name: str, program: str = "python") -> Path:
    """A program in the environment that `benchmarks/peers.sh` made."""
    return ROOT / ".venv-peers" / name / "bin" / program


def bertopic(groups: Sequence[Sequence[str]], model: str, **task: Any) -> list[list[int]]:
    """Each text's topic, with -1 for an outlier."""
    done = subprocess.run(
        [peer("bertopic"), ROOT / "benchmarks" / "peers" / "run_bertopic.py"],
        input=json.dumps({"groups": groups, "model": model, **task}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    labels: list[list[int]] = json.loads(done.stdout)
    return labels


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    for row in chain([headers, ["---"] * len(headers)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
