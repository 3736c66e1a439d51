"""Places vectors on a plane, so that near ones stay near."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from talkpoint_core.vectors import Matrix

DIMENSIONS = 50
PERPLEXITY = 30
STEPS = 500


def lay_out(vectors: Matrix, seed: int) -> list[tuple[float, float]]:
    """Points in the unit square, by t-SNE. Equal vectors share a point."""
    if not len(vectors):
        return []
    distinct, places = np.unique(vectors.round(5), axis=0, return_inverse=True)
    if min(distinct.shape) < 3:
        points = np.repeat(np.arange(len(distinct), dtype=float)[:, None], 2, axis=1)
    else:
        reduced = PCA(min(DIMENSIONS, *distinct.shape), random_state=seed).fit_transform(distinct)
        perplexity = min(PERPLEXITY, max(1, (len(distinct) - 1) / 3))
        model = TSNE(perplexity=perplexity, max_iter=STEPS, random_state=seed)
        points = model.fit_transform(reduced).astype(float)
    centred = points - (points.max(axis=0) + points.min(axis=0)) / 2
    scaled = 0.5 + centred / (np.ptp(points, axis=0).max() or 1)
    return [(x, y) for x, y in scaled[places].round(4).tolist()]
