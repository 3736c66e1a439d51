"""The extractive writer: picks the sentence that best states each cluster's claim."""

import numpy as np

from talkpoint_clusterer.claim_model import claim_probability, examples
from talkpoint_clusterer.wording import awkwardness, local_names
from talkpoint_core.contracts.clusterer import ExtractRequest, Quote
from talkpoint_core.errors import InvalidInput

MIN_CLAIM_PROBABILITY = 0.5
MAX_AWKWARDNESS = 2.0
# These are set against the cosine to the cluster's centroid.
CLAIM_WEIGHT = 0.3
AWKWARDNESS_WEIGHT = 0.18
NAME_WEIGHT = 0.2


def extract(request: ExtractRequest) -> list[Quote | None]:
    vectors = request.sentence_vectors
    if len(vectors) != sum(len(cluster.sentences) for cluster in request.clusters):
        raise InvalidInput("Give one vector for each sentence of each cluster.")
    if not len(vectors):
        return [None] * len(request.clusters)
    probabilities = claim_probability(vectors, request.claim_examples)
    # The examples show which capitalised words are plain ones, where the sentences are few.
    sentences = [text for cluster in request.clusters for _, text in cluster.sentences]
    names = np.minimum(local_names([*sentences, *examples()]), 2)
    picks: list[Quote | None] = []
    start = 0
    for cluster in request.clusters:
        rows = slice(start, start := start + len(cluster.sentences))
        awkward = np.array([awkwardness(text) for _, text in cluster.sentences])
        merit = (
            vectors[rows] @ cluster.centroid[0]
            + CLAIM_WEIGHT * probabilities[rows]
            - AWKWARDNESS_WEIGHT * awkward
            - NAME_WEIGHT * names[rows]
        )
        claims = np.flatnonzero(
            (probabilities[rows] >= MIN_CLAIM_PROBABILITY) & (awkward <= MAX_AWKWARDNESS)
        )
        picks.append(cluster.sentences[claims[merit[claims].argmax()]] if len(claims) else None)
    return picks
