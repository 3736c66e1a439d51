"""Groups sentence vectors by subject, and each subject by claim."""

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import AgglomerativeClustering

from talkpoint_core.vectors import Matrix, unit

# Chosen by the ARI on ArgKP train's topics, and by reading the arguments of real ads.
SUBJECT_SIMILARITY = 0.2  # the mean cosine at which two groups are still one subject
CLAIMS_PER_ROOT = 0.45  # a subject of n sentences is split into this times the root of n
MEAN_SIZE = 22  # or into groups of this many, if that gives more
REFINEMENTS = 5
# A sentence this far from its group's centre neither supports nor speaks for the group.
MEMBER_SIMILARITY = 0.5

Places = NDArray[np.intp]


def link(vectors: Matrix) -> list[list[int]]:
    """Return the members of each group, the most typical first. Strays are in none."""
    subjects = _agglomerate(vectors, None, 1 - SUBJECT_SIMILARITY)
    groups = []
    for subject in subjects:
        shared = vectors[subject].mean(axis=0)
        claims = _split(unit(vectors[subject] - shared))
        for members in (subject[claim] for claim in claims):
            centre = unit(vectors[members].mean(axis=0))
            members = members[vectors[members] @ centre >= MEMBER_SIMILARITY]
            typical = vectors[members] @ (centre - shared / 2)
            groups.append(members[np.argsort(-typical, kind="stable")].tolist())
    return [group for group in groups if group]


def _split(centred: Matrix) -> list[Places]:
    """With the subject's mean taken out, what is left of each vector is the claim."""
    count = round(max(CLAIMS_PER_ROOT * len(centred) ** 0.5, len(centred) / MEAN_SIZE))
    if count < 2:
        return [np.arange(len(centred))]
    groups = _agglomerate(centred, count, None)
    for _ in range(REFINEMENTS):
        centres = unit(np.stack([centred[group].mean(axis=0) for group in groups]))
        groups = _by_label((centred @ centres.T).argmax(axis=1))
    return groups


def _agglomerate(vectors: Matrix, count: int | None, distance: float | None) -> list[Places]:
    if len(vectors) == 1:
        return [np.arange(1)]
    linkage = AgglomerativeClustering(
        count, metric="precomputed", linkage="average", distance_threshold=distance
    )
    return _by_label(linkage.fit_predict((1 - vectors @ vectors.T).clip(0)))


def _by_label(labels: NDArray[np.integer]) -> list[Places]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
