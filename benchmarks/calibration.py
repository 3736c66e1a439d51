"""What judgements buy: calibrate through the public API, and score the ads that were not judged."""

import argparse
from typing import NamedTuple

import numpy as np
from benchmarks.harness import print_table
from benchmarks.labelled import Flags, Labelled, serving
from tests.support.servers import finish
from training import datasets

from talkpoint.client import Client

QUEUE_ROUNDS = 3


class Setting(NamedTuple):
    judged: int
    others_stored: bool = True  # or else they arrive only after the calibration
    target_precision: float | None = None
    pairs: str | None = None  # single pairs in place of whole ads: "queue" or "matches"


SETTINGS = [
    Setting(256),
    Setting(32),
    Setting(256, target_precision=0.8),
    Setting(256, others_stored=False),
    Setting(32, others_stored=False),
    Setting(256, others_stored=False, target_precision=0.8),
    Setting(240, pairs="queue"),
    Setting(240, pairs="matches"),
]


def trial(client: Client, data: Labelled, setting: Setting, seed: int) -> list[float]:
    """F1 before; then F1, precision and recall after; and whether a fit was adopted."""
    order = np.random.default_rng(seed).permutation(len(data.texts)).tolist()
    judged = order[: setting.judged]
    project = data.new_project(client, order if setting.others_stored else judged)
    before = data.matched(client, project, range(len(order)))
    if setting.pairs == "queue":
        for _ in range(QUEUE_ROUNDS):
            asked = client.queue(project, limit=setting.judged // QUEUE_ROUNDS).questions
            pairs = [(int(one.ad_id), int(one.arguments[0].argument_id)) for one in asked]
            _judge_pairs(client, data, project, pairs)
            finish(client, client.start_calibration(project))
    elif setting.pairs == "matches":
        pairs = [(row, column) for row in order for column in np.flatnonzero(before[row])]
        _judge_pairs(client, data, project, pairs[: setting.judged])
    else:
        data.judge(client, project, judged)
    finish(client, client.start_calibration(project, target_precision=setting.target_precision))
    # Choosing pairs takes the hard ones out of the rest, so those settings are scored on all ads.
    rows = order if setting.pairs else order[setting.judged :]
    after, truth = data.matched(client, project, rows), data.truth[rows]
    adopted = client.project(project).catalogue_version > 1
    return [scores(before[rows], truth)[0], *scores(after, truth), adopted]


def scores(matched: Flags, truth: Flags) -> tuple[float, float, float]:
    hits, claims, pushes = (matched & truth).sum(), matched.sum(), truth.sum()
    return 2 * hits / (claims + pushes), hits / max(claims, 1), hits / pushes


def _judge_pairs(
    client: Client, data: Labelled, project: str, pairs: list[tuple[int, int]]
) -> None:
    judgements = [
        {"ad_id": str(row), "argument_id": str(column), "correct": bool(data.truth[row, column])}
        for row, column in pairs
    ]
    client.judge(project, judgements)


def _row(client: Client, data: Labelled, setting: Setting, trials: int) -> list[object]:
    found = np.array([trial(client, data, setting, seed) for seed in range(trials)])
    return [
        data.name,
        f"{setting.judged} " + (f"pairs of the {setting.pairs}" if setting.pairs else "ads"),
        "stored" if setting.others_stored else "arrive later",
        setting.target_precision or "F1",
        *(f"{one.mean():.3f} ({one.min():.2f}-{one.max():.2f})" for one in found.T[:4]),
        f"{found[:, 4].sum():.0f}, {(found[:, 1] < found[:, 0]).sum()}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--settings", type=int, nargs="*", default=range(len(SETTINGS)))
    parser.add_argument("--argkp", action="store_true", help="in place of the climate ads")
    args = parser.parse_args()
    data = (
        Labelled.argkp(datasets.load_argkp("dev")) if args.argkp else Labelled.climate_obstruction()
    )
    headers = ["Data", "Judged", "Other ads", "Aim", "F1 before", "F1", "Precision", "Recall"]
    with serving() as client:
        rows = [_row(client, data, SETTINGS[number], args.trials) for number in args.settings]
    print_table([*headers, "Adopted, worse"], rows)


if __name__ == "__main__":
    main()
