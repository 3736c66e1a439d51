"""Proposes which new arguments repeat another."""

import numpy as np

from talkpoint_clusterer.polarity import look_opposed
from talkpoint_core.contracts.clusterer import MergeCandidate, MergeRequest
from talkpoint_core.errors import InvalidInput


def propose_merges(request: MergeRequest) -> list[MergeCandidate]:
    """Largest first, each argument joins the nearest one that was kept, or is kept itself.

    Nothing joins an argument that was merged away, so merges never chain.
    """
    texts, vectors, settled = request.texts, request.vectors, request.settled
    if not len(texts) == len(vectors) == settled + len(request.creatives):
        raise InvalidInput("Give a vector for each text, and a count for each that is not settled.")
    kept, merges = list(range(settled)), []
    for place in sorted(range(settled, len(texts)), key=lambda p: -request.creatives[p - settled]):
        cosines = (vectors @ vectors[place])[kept]
        near = np.flatnonzero(cosines >= request.threshold)
        for row in near[np.argsort(-cosines[near], kind="stable")]:
            if not (request.keep_opposites_apart and look_opposed(texts[kept[row]], texts[place])):
                merges.append(MergeCandidate(kept[row], place, round(float(cosines[row]), 4)))
                break
        else:
            kept.append(place)
    return merges
