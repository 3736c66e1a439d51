"""How often the 95% intervals hold the truth, over many samples of labelled data."""

import argparse

import numpy as np
from benchmarks.harness import print_table
from benchmarks.labelled import Flags, Labelled, serving
from training import datasets

from talkpoint_core.contracts.review import Interval
from talkpoint_insights import accuracy

MOST_COPIES = 500


def simulate(
    truth: Flags, matched: Flags, copies: accuracy.Floats, size: int, trials: int
) -> list[float]:
    """The hold rates of shares, precision and recall; and the error of shares, before and after."""
    shares = copies @ truth / copies.sum()
    counts = [flags.sum(axis=1).astype(float) for flags in (truth & matched, matched, truth)]
    keys = list(map(str, range(len(truth))))
    held: list[list[bool]] = [[], [], []]
    errors = []
    for seed in range(trials):
        drawn = accuracy.draw_by_weight(keys, copies.astype(int).tolist(), size, seed)
        seen = np.isin(np.arange(len(truth)), [place for place, _ in drawn])
        chances = accuracy.chances(copies[seen], drawn[-1][1])
        survey = accuracy.Survey(copies[seen], chances, copies[~seen])
        for column, share in enumerate(shares):
            found, *_ = survey.argument(
                *(f[seen, column] for f in (truth, matched)), matched[~seen, column]
            )
            held[0].append(_holds(found, share))
            errors.append(abs(found.estimate - share))
        for place in (1, 2):
            found = survey.ratio(counts[0][seen], counts[place][seen])
            held[place].append(_holds(found, copies @ counts[0] / (copies @ counts[place])))
    uncorrected = np.abs(copies @ matched / copies.sum() - shares).mean()
    return [*(float(np.mean(each)) for each in held), uncorrected, float(np.mean(errors))]


def _holds(interval: Interval | None, truth: float) -> bool:
    return bool(interval and interval.low <= round(truth, 6) <= interval.high)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=500)
    trials = parser.parse_args().trials
    sets = [Labelled.climate_obstruction(), Labelled.argkp(datasets.load_argkp("dev"))]
    with serving() as client:
        mapped = [d.matched(client, d.new_project(client, []), range(len(d.texts))) for d in sets]
    rows = []
    for data, matched in zip(sets, mapped, strict=True):
        skewed = np.random.default_rng(0).zipf(2, len(matched)).clip(max=MOST_COPIES)
        for name, copies in ("none", np.ones(len(matched))), ("Zipf", skewed.astype(float)):
            for size in (100, 200, 400):
                figures = simulate(data.truth, matched, copies, size, trials)
                rows.append([data.name, name, size, *(f"{one:.1%}" for one in figures)])
    held = ["Shares held", "Precision held", "Recall held"]
    print_table(["Data", "Copies", "Judged", *held, "Share error, mapped", "corrected"], rows)


if __name__ == "__main__":
    main()
