"""Rerun the paper's experiments through the public API. `docs/paper.md` has the results.

With TALKPOINT_LLM_MODEL set, that LLM writes the arguments, and the parts that need one run too.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import ROOT
from benchmarks.paper import experiments

from talkpoint.cli.session import connect

SECTIONS = ("coverage", "cohesion", "stance", "fine-tuning", "audiences", "events")


def main() -> None:
    data = os.environ.get("TALKPOINT_TEST_DATA", ROOT.parent / "shared" / "data")
    parser = argparse.ArgumentParser("python -m benchmarks.paper", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, default=Path(data), help="the folder that holds paper-ads/")
    add("--sections", nargs="+", choices=SECTIONS, default=SECTIONS)
    add("--corpora", nargs="+", choices=[*experiments.LABELS], default=[*experiments.LABELS])
    add("--presets", nargs="+", choices=["paper", "default"], default=["paper", "default"])
    add("--themes", nargs="+", help="keep these themes' ads alone, to spare a slow LLM")
    add("--data-dir", type=Path, help="keep vectors and LLM answers here for the next run")
    add("--llm-sample", type=int, default=100, help="test ads for the LLM's stance")
    add("--model", default="FacebookAI/roberta-base", help="to fine-tune, such as a Longformer")
    add("--inputs", nargs="+", choices=["text", "argument", "both"], default=["text", "both"])
    add("--epochs", type=int, default=1, help="the paper: 3")
    add("--tokens", type=int, default=64, help="the paper reads whole ads")
    add("--frozen-layers", type=int, default=8, help="the paper: 0")
    add("--learning-rate", type=float, default=1e-4, help="the paper: 2e-5")
    options = parser.parse_args()
    if not (options.data / "paper-ads").is_dir():
        parser.error(f"{options.data} has no folder paper-ads. See docs/paper.md for its files.")

    with (
        TemporaryDirectory() as scratch,
        connect(options.data_dir or Path(scratch), None) as client,
    ):
        lab = experiments.Lab(client, options, Path(scratch))
        for section in options.sections:
            print(f"\n## {section.capitalize()}\n", flush=True)
            getattr(experiments, section.replace("-", "_"))(lab)


main()
