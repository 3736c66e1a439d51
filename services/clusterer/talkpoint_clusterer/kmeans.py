"""The paper's clustering: k-means on whole creatives, with k chosen by elbow and silhouette."""

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from talkpoint_clusterer.wording import candidate_sentences
from talkpoint_core.contracts.clusterer import Cluster, Creative, Quote
from talkpoint_core.vectors import Matrix, unit

EXEMPLARS = 5
MAX_K = 15
ELBOW_REACH = 2  # the silhouette decides among the k this close to the elbow
MIN_SILHOUETTE = 0.02  # below this no split is real, and k is 1
SILHOUETTE_SAMPLE = 2000  # the silhouette is quadratic


def cluster_creatives(creatives: list[Creative], seed: int) -> list[Cluster]:
    vectors = np.stack([creative.passages.vectors[0] for creative in creatives])
    labels = _best_labels(vectors, seed)
    return [
        _describe(creatives, vectors, np.flatnonzero(labels == label))
        for label in np.unique(labels)
    ]


def _best_labels(vectors: Matrix, seed: int) -> NDArray[np.integer]:
    one_cluster = np.zeros(len(vectors), int)
    distinct = len(np.unique(vectors.round(4), axis=0))
    most = min(MAX_K, distinct, len(vectors) // 2)
    if most < 2:
        return one_cluster
    fits = [KMeans(k, n_init=3, random_state=seed).fit(vectors) for k in range(1, most + 1)]
    inertia = np.array([fit.inertia_ for fit in fits])
    elbow = int(np.argmax(np.linspace(inertia[0], inertia[-1], most) - inertia))
    near = fits[max(1, elbow - ELBOW_REACH) : elbow + ELBOW_REACH + 1]
    sample = np.random.default_rng(seed).permutation(len(vectors))[:SILHOUETTE_SAMPLE]
    scores = [_silhouette(vectors[sample], fit.labels_[sample]) for fit in near]
    return near[np.argmax(scores)].labels_ if max(scores) >= MIN_SILHOUETTE else one_cluster


def _silhouette(vectors: Matrix, labels: NDArray[np.integer]) -> float:
    return float(silhouette_score(vectors, labels)) if len(set(labels)) > 1 else -1.0


def _describe(creatives: list[Creative], vectors: Matrix, members: NDArray[np.intp]) -> Cluster:
    centroid = vectors[members].mean(axis=0)
    distances = np.linalg.norm(vectors[members] - centroid, axis=1)
    nearest = members[np.argsort(distances, kind="stable")[:EXEMPLARS]].tolist()
    exemplars = [Quote(place, creatives[place].text) for place in nearest]
    return Cluster(
        creatives=len(members),
        centroid=unit(centroid[None]),
        exemplars=exemplars,
        outsiders=[],
        sentences=[Quote(q.creative, s) for q in exemplars for s in candidate_sentences(q.text)],
    )
