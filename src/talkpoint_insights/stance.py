"""What a stance head reads, what it answers, and how its answers score."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from talkpoint_core.contracts.fitting import Head
from talkpoint_core.contracts.studies import Inputs, Score
from talkpoint_core.vectors import Matrix
from talkpoint_insights.accuracy import proportion


def features(inputs: Inputs, texts: Matrix, arguments: Sequence[Matrix | None]) -> Matrix:
    """A row an ad, from its text's vector and its best argument's, which is zero if it has none."""
    if inputs == "text":
        return texts
    zero = np.zeros(texts.shape[1], np.float32)
    pushed = np.stack([zero if vector is None else vector for vector in arguments])
    return pushed if inputs == "argument" else np.hstack([texts, pushed])


def predict(head: Head, rows: Matrix) -> list[tuple[str, float]]:
    """Each row's label and its probability."""
    logits = rows.astype(np.float64) @ head.weights.T + head.biases
    probabilities = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
    best = [head.labels[place] for place in logits.argmax(axis=1)]
    return list(zip(best, probabilities.round(4).tolist(), strict=True))


def score(
    inputs: Inputs, labels: Sequence[str], truth: Sequence[str], answers: Sequence[str | None]
) -> Score:
    """A missing answer is wrong. F1 is averaged over the labels that are true or answered."""
    pairs = Counter(zip(truth, answers, strict=True))
    mentions = Counter([*truth, *answers])
    f1 = [2 * pairs[label, label] / mentions[label] for label in labels if mentions[label]]
    accuracy = sum(pairs[label, label] for label in labels) / len(truth)
    interval = proportion(accuracy, len(truth))
    return Score(
        inputs=inputs,
        accuracy=accuracy,
        accuracy_interval=(interval.low, interval.high),
        macro_f1=sum(f1) / len(f1),
        confusion=[[pairs[true, answer] for answer in labels] for true in labels],
    )
