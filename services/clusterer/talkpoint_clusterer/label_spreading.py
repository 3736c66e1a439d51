"""Spreads judgements to the creatives that read alike, by their words and by their vectors.

The model is kernel ridge regression. It is more accurate than one vector can learn to be from
the judgements alone, but too slow to map with, so it only teaches.
"""

import numpy as np
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer

from talkpoint_core.vectors import Matrix

# `benchmarks/calibration.py` measures these.
LOCALITY = 2.0  # how fast likeness falls with the cosine
RIDGE = 0.2
CUT, SHARPNESS = 0.4, 24.0  # from the regression's score to a chance
PRIOR_WIDTH, PRIOR_WEIGHT = 0.1, 0.7
CHARACTERS = 2000


def likeness(texts: list[str], vectors: Matrix, judged: int) -> Matrix:
    """Of each creative to each of the first `judged`."""
    fragments = TfidfVectorizer(
        analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, dtype=np.float32
    ).fit_transform([text[:CHARACTERS] + " ." for text in texts])
    by_words = (fragments @ fragments[:judged].T).toarray()
    by_meaning = np.exp(LOCALITY * (vectors @ vectors[:judged].T - 1))
    return np.asarray((by_words + by_meaning) / 2, np.float32)


def spread(alike: Matrix, leads: Matrix, answers: Matrix) -> Matrix:
    """The chance that each creative pushes each argument.

    `leads` is by how much each cosine to a wording passes its threshold: far from any judgement,
    that still decides. `answers` is 1, 0 or NaN for the first creatives, and is kept as it is.
    """
    scores = PRIOR_WEIGHT * expit(leads / PRIOR_WIDTH)
    known = ~np.isnan(answers)
    patterns, pattern_of = np.unique(known, axis=1, return_inverse=True)
    for number, pattern in enumerate(patterns.T):
        rows, columns = np.flatnonzero(pattern), np.flatnonzero(pattern_of == number)
        surprise = (answers - scores[: len(answers)])[np.ix_(rows, columns)]
        among = alike[np.ix_(rows, rows)] + RIDGE * np.eye(len(rows), dtype=np.float32)
        scores[:, columns] += alike[:, rows] @ np.linalg.solve(among, surprise)
    chances = expit(SHARPNESS * (scores - CUT))
    chances[: len(answers)][known] = answers[known]
    return np.asarray(chances, np.float32)
