"""Precision and recall on held-out data at each threshold, from which the defaults are read."""

import random
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from talkpoint_core.presets import PRESETS
from training.corpus import Corpus
from training.datasets import LabelledAd, Topic
from training.metrics import Flags, Scores, ad_labels, key_point_labels, select_matches
from training.scoring import Scorer

THRESHOLD, MARGIN = PRESETS["default"].threshold, PRESETS["default"].margin

_Trial = tuple[Scores, Flags, Flags]  # Similarities, the right pairs, the labelled pairs.


def print_thresholds(held_out: Corpus, scorer: Scorer) -> None:
    sets = {
        "ArgKP": [_crowd_trial(topic, scorer) for topic in held_out.argkp],
        "Perspectrum": [_crowd_trial(t, scorer) for t in held_out.perspectrum if t.texts(1)],
        "written ads": [_written_trial(held_out, scorer)],
    }
    print("Matching, precision/recall:", ", ".join(sets))
    settings = [(threshold, MARGIN) for threshold in (0.3, 0.35, 0.4, 0.45, 0.5, 0.6)]
    for threshold, margin in settings + [(THRESHOLD, margin) for margin in (0, 0.1, 0.2)]:
        cells = (_precision_and_recall(trials, threshold, margin) for trials in sets.values())
        print(f"  threshold {threshold:.2f}, margin {margin:.2f}:", "  ".join(cells))
    _print_merging(held_out, scorer)


def _crowd_trial(topic: Topic, scorer: Scorer) -> _Trial:
    """A topic's texts against the key points of both its sides."""
    texts, points = topic.texts(1) + topic.texts(-1), topic.key_points(1) + topic.key_points(-1)
    right, undecided = key_point_labels(texts, points)
    return scorer([s.text for s in texts], [s.text for s in points]), right, ~undecided


def _written_trial(held_out: Corpus, scorer: Scorer) -> _Trial:
    """Ads of one or two claims amid filler, against one side of every subject."""
    rng = random.Random(0)
    ads, points = [], []
    fillers = [s.text for topic in held_out.written for s in topic.texts(0)]
    for topic in held_out.written:
        side = rng.choice([1, -1])
        points += topic.key_points(side)
        texts = rng.sample(topic.texts(side), len(topic.texts(side)))
        while texts:
            claims = [texts.pop() for _ in range(min(len(texts), rng.randint(1, 2)))]
            parts = [s.text for s in claims] + rng.sample(fillers, rng.randint(0, 2))
            rng.shuffle(parts)
            ads.append(LabelledAd(" ".join(parts), frozenset(min(s.arguments) for s in claims)))
    ads += [LabelledAd(filler, frozenset()) for filler in fillers]
    right = ad_labels(ads, [min(s.arguments) for s in points])
    return scorer([ad.text for ad in ads], [s.text for s in points]), right, np.ones_like(right)


def _precision_and_recall(trials: Sequence[_Trial], threshold: float, margin: float) -> str:
    hits = matched = wanted = 0
    for similarity, right, labelled in trials:
        chosen = select_matches(similarity, threshold, margin) & labelled
        hits += int((chosen & right).sum())
        matched += int(chosen.sum())
        wanted += int(right.sum())
    return f"{hits / max(matched, 1):.2f}/{hits / wanted:.2f}"


def _print_merging(held_out: Corpus, scorer: Scorer) -> None:
    kinds: dict[str, list[tuple[str, str]]] = {
        "same argument": [],
        "another argument of the topic": [],
        "claim and opposite": [(pair.claim, pair.opposite) for pair in held_out.pairs],
    }
    for topic in held_out.perspectrum:
        for a, b in combinations(topic.statements, 2):
            kind = (
                "same argument" if a.arguments == b.arguments else "another argument of the topic"
            )
            kinds[kind].append((a.text, b.text))
    scorer.prepare(text for pairs in kinds.values() for pair in pairs for text in pair)
    cosines = [
        np.array([np.dot(*scorer.whole(pair)) for pair in pairs]) for pairs in kinds.values()
    ]
    print("Merging, share of pairs that reach the threshold:", ", ".join(kinds))
    for threshold in (0.55, 0.6, 0.65, 0.7, 0.75, 0.8):
        print(f"  {threshold:.2f}:", "  ".join(f"{(c >= threshold).mean():.3f}" for c in cosines))
