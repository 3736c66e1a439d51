"""A split that keeps copies together, and a logistic head on vectors."""

import re

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

from talkpoint_core.contracts.fitting import Head, HeadRequest, Part, SplitRequest
from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix

COPY_SIMILARITY = 0.9  # one script with another name or place in it is about this near
FOLDS: tuple[Part, ...] = ("test", "validation", "train", "train", "train")
INVERSE_PENALTIES = (0.3, 1, 3, 10, 30, 100, 300)
_ROWS_AT_ONCE = 1000


def split(request: SplitRequest) -> list[Part]:
    """60/20/20, as even in its labels as whole groups of copies allow."""
    groups = _copies(request.texts, request.vectors)
    fewest = min(len(set(groups)), np.unique(request.labels, return_counts=True)[1].max())
    if fewest < len(FOLDS):
        raise InvalidInput("Too few labelled ads differ from one another to split them five ways.")
    folds = StratifiedGroupKFold(len(FOLDS), shuffle=True, random_state=request.seed)
    places = folds.split(groups, request.labels, groups)
    parts = {row: part for part, (_, rows) in zip(FOLDS, places, strict=True) for row in rows}
    return [parts[row] for row in range(len(groups))]


def fit(request: HeadRequest) -> Head:
    vectors, labels, cut = request.vectors, np.array(request.labels), request.train
    if len(set(labels[:cut])) < 2 or cut >= len(labels):
        raise InvalidInput("With copies kept together, too few ads are left to train and validate.")
    heads = []
    model = LogisticRegression(class_weight="balanced", max_iter=500, warm_start=True)
    for inverse_penalty in INVERSE_PENALTIES:
        model.set_params(C=inverse_penalty).fit(vectors[:cut], labels[:cut])
        truth = labels[cut:, None] == model.classes_
        likelihood = (model.predict_proba(vectors[cut:]) * truth).sum(axis=1)
        weights, biases = model.coef_, model.intercept_
        if len(weights) == 1:  # two labels get one row, which is the second's against the first
            weights, biases = np.vstack([0 * weights, weights]), [0, *biases]
        heads.append(
            Head(
                labels=model.classes_.tolist(),
                weights=weights.astype(np.float32),
                biases=list(biases),
                validation_loss=-np.log(likelihood.clip(1e-9)).mean(),
            )
        )
    return min(heads, key=lambda head: head.validation_loss)


def _copies(texts: list[str], vectors: Matrix) -> NDArray[np.int32]:
    """A group number for each text: those with the same letters, or near vectors, share one."""
    first: dict[str, int] = {}
    wordings = (re.sub(r"[\W\d_]+", "", text.casefold()) or text for text in texts)
    groups = np.array([first.setdefault(wording, row) for row, wording in enumerate(wordings)])
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        rows, columns = np.nonzero(
            vectors[start : start + _ROWS_AT_ONCE] @ vectors.T >= COPY_SIMILARITY
        )
        edges = np.ones(len(rows), bool), (groups[rows + start], groups[columns])
        groups = connected_components(coo_array(edges, (len(texts),) * 2), False)[1][groups]
    return groups
