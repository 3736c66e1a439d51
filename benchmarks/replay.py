"""Does watching spot a new argument? Discover without one ArgKP key point, then stream it in.

An argument or proposal stands for the key point that most of its labelled texts have.
"""

import argparse
from typing import NamedTuple

import numpy as np
from benchmarks.harness import print_table
from benchmarks.labelled import Flags, Labelled, serving
from tests.support.servers import finish
from training import datasets

from talkpoint.client import Client

FEWEST_TEXTS = 15
STREAMED = 0.3  # of the other texts, which arrive together with the withheld ones


class Outcome(NamedTuple):
    proposed: bool
    proposals: int
    repeats: int


def replay(client: Client, data: Labelled, withheld: int, show: bool) -> Outcome:
    chance = np.random.default_rng(withheld)
    late = data.truth[:, withheld] | (chance.random(len(data.texts)) < STREAMED)
    early = np.flatnonzero(~late).tolist()
    project = data.new_project(client, early, codebook=False)
    finish(client, client.start_discovery(project))
    ids = [argument.id for argument in client.arguments(project).arguments]
    known = {
        _key_point(data.truth[early][its]) for its in data.matched(client, project, early, ids).T
    }

    data.store(client, project, chance.permutation(np.flatnonzero(late)).tolist())
    finish(client, client.start_scan(project))
    proposals = client.proposals(project)
    points = []
    for proposal in proposals:
        quoted = [int(quote.ad_id) for quote in proposal.quotes]
        points.append(point := _key_point(data.truth[quoted]))
        if show:
            kind = "new" if point == withheld else "repeat" if point in known - {None} else "other"
            print(f"  {kind}, {proposal.creatives} creatives: {proposal.text}")
    if show:
        print(f"{withheld in points}: {data.arguments[withheld]}", flush=True)
    return Outcome(withheld in points, len(points), sum(p in known - {None} for p in points))


def _key_point(truth: Flags) -> int | None:
    votes = truth.sum(axis=0)
    is_clear = votes.max() >= 2 and 2 * votes.max() > truth.any(axis=1).sum()
    return int(votes.argmax()) if is_clear else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="dev", help="the encoder was trained on `train`")
    parser.add_argument("--topics", type=int, help="only the first")
    parser.add_argument("--show", action="store_true", help="print each proposal")
    args = parser.parse_args()
    outcomes = []
    with serving() as client:
        for topic in datasets.load_argkp(args.split)[: args.topics]:
            data = Labelled.argkp([topic])
            common = np.flatnonzero(data.truth.sum(axis=0) >= FEWEST_TEXTS).tolist()
            outcomes += [replay(client, data, withheld, args.show) for withheld in common]
    proposed, proposals, repeats = np.sum(outcomes, axis=0)
    shares = (
        f"{proposed} ({proposed / len(outcomes):.0%})",
        f"{repeats} ({repeats / proposals:.0%})",
    )
    print_table(
        ["Trials", "Withheld argument proposed", "Proposals", "Repeats of the catalogue"],
        [[len(outcomes), shares[0], proposals, shares[1]]],
    )


if __name__ == "__main__":
    main()
