"""Score an adapter, or the base model: ``python -m training.evaluate default [--adapter FILE]``."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from talkpoint_core.presets import PRESETS
from talkpoint_core.sentences import split_sentences
from training import datasets, metrics
from training.corpus import split_corpus
from training.datasets import ClaimPair, Topic
from training.encoder import Encoder
from training.recipe import RECIPES
from training.scoring import Scorer
from training.thresholds import MARGIN, THRESHOLD, print_thresholds


def clustering_ari(topics: Sequence[Topic], scorer: Scorer) -> float:
    """k-means, told k, for each topic and side; scored on the texts that make one argument."""
    scores = []
    for topic in topics:
        for side in (1, -1):
            texts = topic.texts(side)
            vectors = scorer.whole([s.text for s in texts])
            single = [n for n, s in enumerate(texts) if len(s.arguments) == 1]
            truth = [min(texts[n].arguments) for n in single]
            for seed in range(3):
                means = KMeans(len(topic.key_points(side)), n_init=3, random_state=seed)
                scores.append(adjusted_rand_score(truth, means.fit_predict(vectors)[single]))
    return float(np.mean(scores))


def print_argkp(name: str, topics: Sequence[Topic], scorer: Scorer) -> None:
    strict, relaxed = metrics.key_point_map(topics, scorer)
    ari = clustering_ari(topics, scorer)
    print(f"{name}: mAP {strict:.3f} strict, {relaxed:.3f} relaxed; ARI told k {ari:.3f}")


def print_opposites(name: str, pairs: Sequence[ClaimPair], scorer: Scorer) -> None:
    scorer.prepare(t for p in pairs for t in (p.claim, p.opposite, *p.ads_for, *p.ads_against))
    own, opposite = metrics.side_similarities(pairs, scorer)
    rates = metrics.opposite_rates(own, opposite, THRESHOLD)
    print(
        f"{name}: {len(own)} ads, own side {rates.own_side:.0%}; at {THRESHOLD}, "
        f"{rates.matched:.0%} match it and {rates.wrongly_matched:.0%} the opposite; "
        f"when 70% match, {metrics.wrongly_matched_at_recall(own, opposite):.0%} the opposite"
    )


def print_climate_obstruction(scorer: Scorer) -> None:
    arguments, ads = datasets.load_climate_obstruction()
    similarity = scorer([ad.text for ad in ads], list(arguments.values()))
    right = metrics.ad_labels(ads, arguments)
    f1 = metrics.micro_f1(metrics.select_matches(similarity, THRESHOLD, MARGIN), right)
    ap = metrics.macro_ap(similarity, right)
    print(f"Climate obstruction: macro AP {ap:.3f}; micro F1 at {THRESHOLD} {f1:.3f}")


def print_held_out(scorer: Scorer) -> None:
    _, held_out = split_corpus()
    print_argkp("Held-out ArgKP topics", held_out.argkp, scorer)
    print_opposites("Perspectrum dev", datasets.pairs_from_topics(held_out.perspectrum), scorer)
    print_opposites("Held-out written subjects", held_out.pairs, scorer)
    print_thresholds(held_out, scorer)


def print_unrelated(claims: Sequence[str], scorer: Scorer) -> None:
    """Too much tuning loses the subject, which no set of one topic can show."""
    ads = datasets.load_us_ads()[:300]
    firsts = [text[slice(*span)] for text in ads for span in split_sentences(text)[:1]]
    nearest = (scorer.whole(firsts) @ scorer.whole(claims).T).max(axis=1)
    share = (nearest >= THRESHOLD).mean()
    print(f"Sentences of real ads that match one of {len(claims)} unrelated claims: {share:.0%}")


def print_benchmarks(scorer: Scorer) -> None:
    print_argkp("ArgKP dev", datasets.load_argkp("dev"), scorer)
    print_climate_obstruction(scorer)
    test = datasets.load_perspectrum("test")
    print_opposites("Perspectrum test", datasets.pairs_from_topics(test), scorer)
    opposites = datasets.load_claim_pairs(datasets.BENCHMARKS / "opposites.jsonl")
    print_opposites("Written opposites", opposites, scorer)
    print_unrelated([text for pair in opposites for text in (pair.claim, pair.opposite)], scorer)
    translations = datasets.load_claim_pairs(datasets.BENCHMARKS / "translations.jsonl")
    for language in sorted({pair.language for pair in translations}):
        pairs = [pair for pair in translations if pair.language == language]
        print_opposites(f"Translations, {language}", pairs, scorer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=RECIPES)
    parser.add_argument("--adapter", type=Path, help="without one, the base model is scored")
    parser.add_argument("--held-out", action="store_true", help="score the sets that choose models")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    encoder = Encoder.from_hub(PRESETS[options.preset].base_model, options.adapter)
    (print_held_out if options.held_out else print_benchmarks)(Scorer(encoder))


if __name__ == "__main__":
    main()
