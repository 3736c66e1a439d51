"""The key-point run: within one topic and side, which key point does a text make?

Every text of a batch shares its topic and side, so only the reason given can lower the loss.
"""

import random
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from training.datasets import Statement, Topic
from training.encoder import Encoder, Window
from training.metrics import key_point_labels

_TEXTS_A_BATCH = 24
_SCALE = 10
_THRESHOLD = 0.5

KeyPointBatch = tuple[list[Statement], list[Statement]]


def key_point_batches(topics: Sequence[Topic], seed: int) -> list[KeyPointBatch]:
    """Return one shuffled epoch of texts, each batch with its side's key points."""
    rng = random.Random(seed)
    batches = []
    for topic in topics:
        for side in (1, -1):
            texts, points = topic.texts(side), topic.key_points(side)
            rng.shuffle(texts)
            starts = range(0, len(texts), _TEXTS_A_BATCH)
            batches += [(texts[start : start + _TEXTS_A_BATCH], points) for start in starts]
    rng.shuffle(batches)
    return batches


def key_point_losses(encoder: Encoder, batches: Sequence[KeyPointBatch]) -> Iterator[Tensor]:
    """Yield each batch's loss. Undecided pairs count for nothing."""
    for texts, points in batches:
        vectors = encoder([Window(s.text) for s in texts + points])
        cosines = vectors[: len(texts)] @ vectors[len(texts) :].T
        right, undecided = (torch.tensor(f).float() for f in key_point_labels(texts, points))
        logits = _SCALE * (cosines - _THRESHOLD)
        yield binary_cross_entropy_with_logits(logits, right, weight=1 - undecided)
