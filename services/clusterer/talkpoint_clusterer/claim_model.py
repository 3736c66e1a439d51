"""Tells claims from appeals, greetings and fragments, by their vectors."""

import csv
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix


@cache
def examples() -> dict[str, bool]:
    """Model-written sentences, and whether each is a claim."""
    lines = (files("talkpoint_clusterer") / "claim_examples.tsv").read_text("utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return {row["text"]: row["label"] == "claim" for row in rows}


def claim_probability(vectors: Matrix, example_vectors: Matrix) -> NDArray[np.float64]:
    """Fit on the examples as the caller's encoder sees them, so that any encoder will do."""
    if example_vectors.shape != (len(examples()), vectors.shape[1]):
        raise InvalidInput("Embed each of /v1/claim-examples with the same encoder as the ads.")
    model = LogisticRegression(C=5).fit(example_vectors, list(examples().values()))
    return np.asarray(model.predict_proba(vectors)[:, 1])
