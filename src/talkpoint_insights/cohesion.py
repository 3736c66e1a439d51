"""How closely arguments, or a baseline's topics, go with the labels that people gave."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from talkpoint_core.contracts.studies import Heatmap

SHUFFLES = 20


def heatmap(
    name: str,
    rows: Mapping[str, str],
    memberships: Sequence[Sequence[str]],
    labels: Sequence[str],
    seed: int,
) -> Heatmap:
    """`rows` names each key, and each creative has its keys and a label. Labels come sorted."""
    keys = sorted({key for of_creative in memberships for key in of_creative})
    places = {key: place for place, key in enumerate(keys)}
    pairs = [(at, places[key]) for at, of_creative in enumerate(memberships) for key in of_creative]
    creative, row = np.array(pairs, int).reshape(-1, 2).T
    names, label = np.unique(labels, return_inverse=True)

    def table(of_pair: NDArray[np.intp]) -> NDArray[np.float64]:
        counts = np.zeros((len(keys), len(names)))
        np.add.at(counts, (row, of_pair), 1)
        return counts

    def purity(of_pair: NDArray[np.intp]) -> float:
        return float(table(of_pair).max(axis=1).sum() / max(len(pairs), 1))

    both = table(label[creative]) / len(labels)
    in_row, in_label = both.sum(axis=1, keepdims=True), np.bincount(label) / len(labels)
    spread = np.sqrt((in_row * (1 - in_row) * in_label * (1 - in_label)).clip(0))
    r = np.divide(both - in_row * in_label, spread, np.zeros_like(both), where=spread > 1e-7)
    sizes = np.bincount(row, minlength=len(keys))
    order = np.argsort(-sizes, kind="stable")
    shuffle = np.random.default_rng(seed).permutation
    return Heatmap(
        name=name,
        keys=[keys[place] for place in order],
        rows=[rows[keys[place]] for place in order],
        creatives=sizes[order].tolist(),
        correlations=r[order].round(4).tolist(),
        strength=r.max(axis=0, initial=0).mean(),
        purity=purity(label[creative]),
        chance_purity=np.mean([purity(shuffle(label[creative])) for _ in range(SHUFFLES)]),
        coverage=len(set(creative)) / len(labels),
    )
