"""One threshold is to part matches from other arguments, the other side and other topics."""

from collections.abc import Iterator, Sequence
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn.functional import softplus

from training.batches import Example
from training.datasets import opposite_of
from training.encoder import Encoder
from training.recipe import Run

_SCALE = 10
_THRESHOLD = 0.5
# Two texts that push one argument have less in common than each has with its key point.
_TEXT_THRESHOLD, _TEXT_WEIGHT = 0.42, 0.12
# Without other topics to keep away from, all ads drift together.
_EARLIER_VECTORS, _EARLIER_WEIGHT = 512, 3.0


class Relation(IntEnum):
    UNKNOWN = 0
    MATCH = 1
    SAME_SIDE = 2
    OTHER_SIDE = 3
    DENIAL = 4


def relation(left: Example, right: Example) -> Relation:
    a, b = left.statement, right.statement
    if left.topic != right.topic or a.text == b.text:
        return Relation.UNKNOWN
    if a.side * b.side < 0:
        denies = any(opposite_of(argument) in b.arguments for argument in a.arguments)
        return Relation.DENIAL if denies else Relation.OTHER_SIDE
    if a.arguments & b.arguments:
        return Relation.MATCH
    if a.arguments & b.undecided or b.arguments & a.undecided or not a.arguments | b.arguments:
        return Relation.UNKNOWN
    return Relation.SAME_SIDE


def losses(encoder: Encoder, batches: Sequence[list[Example]], run: Run) -> Iterator[Tensor]:
    """Yield one batch's loss after another."""
    earlier, topics = torch.empty(0, encoder.model.config.hidden_size), []
    for batch in batches:
        vectors = encoder([example.statement.text for example in batch])
        own = {example.topic for example in batch}
        others = earlier[torch.tensor([topic not in own for topic in topics], dtype=torch.bool)]
        drift = softplus(_SCALE * (vectors @ others.T - _THRESHOLD)).sum() / _EARLIER_VECTORS
        yield (_within_topics(batch, vectors, run) + _EARLIER_WEIGHT * drift) / len(batch)
        earlier = torch.cat([earlier, vectors.detach()])[-_EARLIER_VECTORS:]
        topics = [*topics, *(example.topic for example in batch)][-_EARLIER_VECTORS:]


def _within_topics(batch: list[Example], vectors: Tensor, run: Run) -> Tensor:
    """Cross-entropy, summed over the pairs."""
    relations = torch.tensor([[relation(a, b) for b in batch] for a in batch])
    is_point = torch.tensor([example.statement.is_key_point for example in batch])
    has_point = is_point[:, None] | is_point
    logits = _SCALE * (vectors @ vectors.T - torch.where(has_point, _THRESHOLD, _TEXT_THRESHOLD))
    # A match weighs as much as its denial, so that doubt about the side does not sink both.
    match = max(1, run.denial_weight)
    weights = torch.tensor([0, match, 1, run.other_side_weight, run.denial_weight])[relations]
    errors = softplus(torch.where(relations == Relation.MATCH, -logits, logits))
    return (errors * weights * torch.where(has_point, 1, _TEXT_WEIGHT)).triu().sum()
