"""Refits each argument as one vector and one threshold, which is all that the mapper can use."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from talkpoint_clusterer.label_spreading import likeness, spread
from talkpoint_core.contracts.learning import Fit, FitRequest, Fits
from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix, unit

FOLDS = 5
# `benchmarks/calibration.py` measures these.
SLOPE = 10.0  # logits a cosine, along the wording, before any judgement
PULL = 0.01  # toward the wording
SOFTNESS = 0.3  # in logits, of the maximum over a creative's passages
STEPS = 80
FAR = 0.2  # a background sentence this far below the threshold counts as a no
CAUTION = 0.5  # standard errors by which precision must pass its target
LEAN = -0.5  # in logits: the best F1 takes matches that are somewhat less likely than not


@dataclass(frozen=True)
class _Texts:
    """The passages of several texts, end to end."""

    rows: Matrix
    starts: NDArray[np.intp]
    owners: NDArray[np.intp]

    @classmethod
    def of(cls, texts: list[Matrix]) -> Self:
        sizes = [len(text) for text in texts]
        owners = np.repeat(np.arange(len(texts)), sizes)
        return cls(np.concatenate(texts), np.cumsum([0, *sizes[:-1]]), owners)

    def best(self, vectors: Matrix) -> Matrix:
        return np.maximum.reduceat(self.rows @ vectors.T, self.starts)


@dataclass(frozen=True)
class _Model:
    """The logit that a text pushes an argument is its best passage's product, plus the bias."""

    weights: Matrix
    biases: Matrix

    def as_fit(self, cut: float) -> Fit:
        thresholds = (cut - self.biases) / np.linalg.norm(self.weights, axis=1)
        return Fit(vectors=unit(self.weights), thresholds=thresholds.clip(-1, 1).round(5).tolist())


def calibrate(request: FitRequest) -> Fits:
    """Spread the judgements over all the creatives, and fit to that: once, and once a fold."""
    answers = _answers(request)
    judged, stored = len(answers), len(request.creatives)
    texts = _Texts.of([*request.creatives, *request.background[:, None]])
    leads = texts.best(request.wordings) - request.threshold
    alike = likeness(request.texts, texts.rows[texts.starts[:stored]], judged)

    def fit_without(unseen: NDArray[np.intp]) -> _Model:
        seen = answers.copy()
        seen[unseen] = np.nan
        chances, counted = np.zeros_like(leads), leads < -FAR
        chances[:stored], counted[:stored] = spread(alike, leads[:stored], seen), True
        counted[unseen] = False  # so that a fold stands for ads that have yet to arrive
        return _fit(texts, chances, counted, request.wordings, request.threshold)

    folds = [np.arange(first, judged, FOLDS) for first in range(FOLDS)]
    models = [fit_without(fold) for fold in folds]
    logits = np.empty_like(answers)
    for fold, model in zip(folds, models, strict=True):
        logits[fold] = (texts.best(model.weights) + model.biases)[fold]

    def cut_without(unseen: NDArray[np.intp]) -> float:
        usable = ~np.isnan(answers)
        usable[unseen] = False
        target = request.target_precision
        return _cut_for(target, logits[usable], answers[usable]) if target else LEAN

    none = np.empty(0, np.intp)
    return Fits(
        fit=fit_without(none).as_fit(cut_without(none)),
        folds=[model.as_fit(cut_without(fold)) for fold, model in zip(folds, models, strict=True)],
    )


def _answers(request: FitRequest) -> Matrix:
    """By judged creative and argument: 1, 0, or NaN where there is no judgement."""
    rows, columns, correct = np.array(request.examples, np.intp).T
    widths = {part.shape[1] for part in (request.wordings, request.background, *request.creatives)}
    if len(widths) > 1 or len(request.texts) != len(request.creatives):
        raise InvalidInput("Give a text for each creative, and vectors of one size.")
    if rows.max() >= len(request.creatives) or columns.max() >= len(request.wordings):
        raise InvalidInput("An example names a creative or an argument that is not there.")
    answers = np.full((rows.max() + 1, len(request.wordings)), np.nan, np.float32)
    answers[rows, columns] = correct
    return answers


def _fit(
    texts: _Texts, chances: Matrix, counted: NDArray[np.bool_], wordings: Matrix, threshold: float
) -> _Model:
    """Logistic regression on each text's best passage, pulled toward the wordings."""
    centre = texts.rows.mean(axis=0)  # moving the origin here only speeds the descent
    rows = texts.rows - centre

    def unpack(flat: NDArray[np.float64]) -> tuple[Matrix, Matrix]:
        change = flat.reshape(len(wordings), -1).astype(np.float32)
        biases = SLOPE * (wordings @ centre - threshold) + change[:, -1]
        return SLOPE * wordings + change[:, :-1], biases

    def loss(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        weights, biases = unpack(flat)
        products = rows @ weights.T
        best = np.maximum.reduceat(products, texts.starts)
        shares = np.exp((products - best[texts.owners]) / SOFTNESS)
        totals = np.add.reduceat(shares, texts.starts)
        logits = best + SOFTNESS * np.log(totals) + biases
        errors = counted * (expit(logits) - chances)
        slopes = (shares * (errors / totals)[texts.owners]).T @ rows
        misfit = (counted * (np.logaddexp(0, logits) - chances * logits)).sum(dtype=np.float64)
        gradient = np.column_stack([slopes, errors.sum(axis=0)]).ravel()
        return misfit + PULL / 2 * flat @ flat, gradient + PULL * flat

    start = np.zeros(wordings.size + len(wordings))
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    weights, biases = unpack(found.x)
    return _Model(weights, biases - weights @ centre)


def _cut_for(target: float, logits: Matrix, answers: Matrix) -> float:
    """The lowest cut that gives the target precision, or else the one that comes nearest."""
    if not len(logits):
        return 0
    order = np.argsort(-logits)
    taken = np.arange(1, len(order) + 1)
    precision = np.cumsum(answers[order]) / taken
    assured = precision - CAUTION * np.sqrt(target * (1 - target) / taken)
    enough = np.flatnonzero(assured >= target)
    last = enough[-1] if len(enough) else assured.argmax()
    return float(logits[order[last : last + 2]].mean())
