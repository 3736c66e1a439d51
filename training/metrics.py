"""Scores for matching. ``similarity`` is always a matrix of ads by arguments."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score

from training.datasets import ClaimPair, LabelledAd, Statement, Topic

Scores = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Similarity = Callable[[Sequence[str], Sequence[str]], Scores]
"""Takes ads and arguments, and returns their matrix of cosines."""


class MeanAP(NamedTuple):
    strict: float
    relaxed: float


class OppositeRates(NamedTuple):
    """Shares of ads: nearer their own claim; matching it; matching its opposite, if alone."""

    own_side: float
    matched: float
    wrongly_matched: float


def key_point_map(topics: Iterable[Topic], similarity: Similarity) -> MeanAP:
    """ArgKP's measure, averaged over topics and sides.

    Strict counts an undecided pair as wrong, relaxed as right.
    """
    groups = []
    for topic in topics:
        for side in (1, -1):
            texts, points = topic.texts(side), topic.key_points(side)
            scores = similarity([s.text for s in texts], [s.text for s in points])
            right, undecided = key_point_labels(texts, points)
            groups.append([top_half_ap(scores, right), top_half_ap(scores, right | undecided)])
    return MeanAP(*np.mean(groups, axis=0).tolist())


def key_point_labels(
    texts: Sequence[Statement], points: Sequence[Statement]
) -> tuple[Flags, Flags]:
    """Return which pairs match, and which are undecided."""
    right = [[bool(text.arguments & point.arguments) for point in points] for text in texts]
    undecided = [[bool(text.undecided & point.arguments) for point in points] for text in texts]
    return np.array(right), np.array(undecided)


def top_half_ap(similarity: Scores, right: Flags) -> float:
    """AP of each ad's best argument over the better-scoring half, times the share that is right."""
    best = similarity.max(axis=1)
    kept = np.argsort(-best, kind="stable")[: len(best) // 2]
    hits = right[kept, similarity.argmax(axis=1)[kept]]
    return float(average_precision_score(hits, best[kept]) * hits.mean()) if hits.any() else 0.0


def ad_labels(ads: Sequence[LabelledAd], arguments: Iterable[str]) -> Flags:
    return np.array([[argument in ad.arguments for ad in ads] for argument in arguments]).T


def macro_ap(similarity: Scores, right: Flags) -> float:
    """Average precision of each argument's ranking of the ads, over the arguments that have one."""
    present = np.flatnonzero(right.any(axis=0))
    return float(np.mean([average_precision_score(right[:, n], similarity[:, n]) for n in present]))


def micro_f1(matched: Flags, right: Flags) -> float:
    return float(2 * (matched & right).sum() / max(matched.sum() + right.sum(), 1))


def select_matches(similarity: Scores, threshold: float, margin: float) -> Flags:
    """Keep what reaches the threshold and lies within the margin of the ad's best."""
    floor = np.maximum(threshold, similarity.max(axis=1, keepdims=True) - margin)
    return np.asarray(similarity >= floor)


def side_similarities(pairs: Iterable[ClaimPair], similarity: Similarity) -> tuple[Scores, Scores]:
    """Return every ad's similarity to its own claim, and to that claim's opposite."""
    rows = []
    for pair in pairs:
        scores = similarity([*pair.ads_for, *pair.ads_against], [pair.claim, pair.opposite])
        rows += [scores[: len(pair.ads_for)], scores[len(pair.ads_for) :, ::-1]]
    own, opposite = np.concatenate(rows).T
    return own, opposite


def opposite_rates(own: Scores, opposite: Scores, threshold: float) -> OppositeRates:
    shares = (own > opposite, own >= threshold, opposite >= threshold)
    return OppositeRates(*(float(share.mean()) for share in shares))


def wrongly_matched_at_recall(own: Scores, opposite: Scores, recall: float = 0.7) -> float:
    """The share that matches the opposite, at the threshold where ``recall`` match their own."""
    return float((opposite >= np.quantile(own, 1 - recall)).mean())
