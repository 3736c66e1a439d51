"""Which of a creative's nearest arguments it pushes, and where it says so."""

import numpy as np

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.contracts.mapper import Hit, Index


def choose_hits(
    index: Index, nearest: list[int], passages: Passages, top_k: int, min_similarity: float | None
) -> list[Hit]:
    """Return the matches, best first. `min_similarity` replaces the thresholds and the margin.

    A passage counts for an argument if it reaches that argument's threshold, and no other
    argument beats it there by more than the margin. That keeps a claim's opposite out.
    """
    if not nearest:
        return []
    cosines = index.vectors[nearest] @ passages.vectors.T
    if min_similarity is None:
        # Calibrated arguments have scales of their own, so rivals compare by lead over threshold.
        lead = cosines - index.thresholds[nearest]
        counts = lead >= np.maximum(0, lead.max(axis=0) - index.margins[nearest])
        scores = np.where(counts, cosines, -np.inf).max(axis=1).tolist()
        cosines += 2 * counts  # a sentence that counts is better evidence than one that a rival won
    else:
        scores = cosines.max(axis=1).clip(-1, 1).tolist()
    lowest = -1 if min_similarity is None else min_similarity
    order = sorted(
        (-score, nearest[row], row) for row, score in enumerate(scores) if score >= lowest
    )
    quotable = passages.quotable_from
    return [
        Hit(
            index.arguments[place].id,
            round(min(-negated, 1.0), 5),
            *passages.spans[quotable + cosines[row, quotable:].argmax()],
        )
        for negated, place, row in order[:top_k]
    ]
