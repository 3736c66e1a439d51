"""`make quality`: the presets through the public API, with no LLM or labels, beside BERTopic."""

import argparse
import tempfile
import uuid
from collections.abc import Iterable, Sequence

import numpy as np
from benchmarks.harness import bertopic, print_table
from sklearn.metrics import adjusted_rand_score
from tests.support.servers import Server, finish
from training import datasets, metrics
from training.datasets import ClaimPair, Statement, Topic

from talkpoint.client import Client
from talkpoint_core.contracts.api import MAX_BATCH, Result
from talkpoint_core.presets import PRESETS, PresetName

Scores = dict[str, float]
EVERY = {"top_k": 100, "min_similarity": -1}


class Product:
    """One preset, as a caller of the API sees it."""

    def __init__(self, client: Client, preset: PresetName) -> None:
        self._client = client
        self._preset = preset

    def similarity(self, ads: Sequence[str], arguments: Sequence[str]) -> metrics.Scores:
        return self.match(ads, arguments, **EVERY)

    def match(self, ads: Sequence[str], arguments: Sequence[str], **how: float) -> metrics.Scores:
        """Each ad's similarity to each argument, or -1 where they do not match."""
        project = self._new_project()
        added = self._client.add_arguments(project, [{"text": text} for text in arguments])
        found = [
            {match["argument_id"]: match["similarity"] for match in result["matches"]}
            for result in self._map(project, ads, **how)
        ]
        return np.array([[row.get(argument.id, -1.0) for argument in added] for row in found])

    def discover(self, texts: Sequence[str]) -> tuple[list[str], int]:
        """Each text's nearest discovered argument, and how many arguments there are."""
        project = self._new_project()
        self._client.add_ads(project, _ads(texts))
        found = finish(self._client, self._client.start_discovery(project))
        nearest = self._map(project, texts, top_k=1, min_similarity=-1)
        return [result["matches"][0]["argument_id"] for result in nearest], found["arguments"]

    def sides(self, pairs: Sequence[ClaimPair]) -> Scores:
        """Each pair is a theme, so that an ad meets its own claim and the opposite, or just one."""
        ads, both, claims, opposites = [], *(self._new_project() for _ in range(3))
        for number, pair in enumerate(pairs):
            for side, texts in enumerate([pair.ads_for, pair.ads_against]):
                ads += [{"id": str(side), "text": text, "theme": str(number)} for text in texts]
        wordings = [[pair.claim for pair in pairs], [pair.opposite for pair in pairs]]
        for project, texts in zip([claims, opposites], wordings, strict=True):
            themed = [{"text": text, "theme": str(number)} for number, text in enumerate(texts)]
            self._client.add_arguments(project, themed)
            self._client.add_arguments(both, themed)
        own = [wordings[int(ad["id"])][int(ad["theme"])] for ad in ads]
        best = self._send(both, ads, top_k=1, min_similarity=-1)
        alone = [[bool(r["matches"]) for r in self._send(p, ads)] for p in (claims, opposites)]
        sides = [int(ad["id"]) for ad in ads]
        return {
            "own side is nearer": np.mean(
                [r["matches"][0]["text"] == text for r, text in zip(best, own, strict=True)]
            ),
            "own side alone matches": np.mean([alone[s][n] for n, s in enumerate(sides)]),
            "opposite alone matches": np.mean([alone[1 - s][n] for n, s in enumerate(sides)]),
        }

    def _new_project(self) -> str:
        return self._client.put_project(uuid.uuid4().hex, self._preset).name

    def _map(self, project: str, texts: Sequence[str], **how: float) -> list[Result]:
        return self._send(project, _ads(texts), **how)

    def _send(self, project: str, ads: list[dict[str, str]], **how: float) -> list[Result]:
        batches = (ads[start : start + MAX_BATCH] for start in range(0, len(ads), MAX_BATCH))
        return [r for batch in batches for r in self._client.map(project, batch, **how)["results"]]


def score(product: Product, topics: list[Topic]) -> Scores:
    strict, relaxed = metrics.key_point_map(topics, product.similarity)
    found = [product.discover([text.text for text in group]) for group in _groups(topics)]
    narratives, ads = datasets.load_climate_obstruction()
    texts, wordings = [ad.text for ad in ads], list(narratives.values())
    right = metrics.ad_labels(ads, narratives)
    matched = product.match(texts, wordings) > -1
    scores = {
        "ArgKP, strict mAP": strict,
        "ArgKP, relaxed mAP": relaxed,
        **_discovery_scores(topics, *zip(*found, strict=True)),
        "Climate obstruction, macro AP": metrics.macro_ap(
            product.similarity(texts, wordings), right
        ),
        "Climate obstruction, micro F1": metrics.micro_f1(matched, right),
        "Climate obstruction, precision": (matched & right).sum() / matched.sum(),
    }
    for name, pairs in {
        "Perspectrum test": datasets.pairs_from_topics(datasets.load_perspectrum("test")),
        "Model-written ads": datasets.load_claim_pairs(datasets.BENCHMARKS / "opposites.jsonl"),
    }.items():
        scores |= {f"{name}, {what}": share for what, share in product.sides(pairs).items()}
    return scores


def score_bertopic(topics: list[Topic]) -> Scores:
    groups = [[text.text for text in group] for group in _groups(topics)]
    labels = bertopic(groups, PRESETS["paper"].base_model, seed=0)
    return _discovery_scores(topics, labels, [len(set(found) - {-1}) for found in labels])


def _discovery_scores(
    topics: list[Topic], labels: Iterable[Sequence[object]], counts: Iterable[int]
) -> Scores:
    """The ARI is over the texts that make exactly one key point."""
    aris = []
    for group, found in zip(_groups(topics), labels, strict=True):
        clear = [
            (*t.arguments, f) for t, f in zip(group, found, strict=True) if len(t.arguments) == 1
        ]
        aris.append(adjusted_rand_score(*zip(*clear, strict=True)))
    key_points = sum(len(topic.key_points(side)) for topic in topics for side in (1, -1))
    return {
        "ArgKP, discovery ARI": float(np.mean(aris)),
        "ArgKP, arguments found per key point": sum(counts) / key_points,
    }


def _groups(topics: list[Topic]) -> list[list[Statement]]:
    return [topic.texts(side) for topic in topics for side in (1, -1)]


def _ads(texts: Sequence[str]) -> list[dict[str, str]]:
    return [{"id": str(number), "text": text} for number, text in enumerate(texts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("systems", nargs="*", help="Presets, or 'BERTopic'.")
    topics = datasets.load_argkp("dev")
    columns: dict[str, Scores] = {}
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        for name in parser.parse_args().systems or ["paper", "default", "multilingual", "BERTopic"]:
            if name == "BERTopic":
                columns[name] = score_bertopic(topics)
            else:
                columns[name] = score(Product(server.client, name), topics)
    measures = dict.fromkeys(measure for scores in columns.values() for measure in scores)
    rows = [[m, *(f"{s[m]:.2f}" if m in s else "" for s in columns.values())] for m in measures]
    print_table(["Measure", *columns], rows)


if __name__ == "__main__":
    main()
