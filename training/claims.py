"""The claim run: one threshold parts matches from other arguments, denials and other topics."""

from collections.abc import Iterator
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn.functional import softplus

from training.batches import Batch, Example, draw_batches
from training.corpus import Corpus
from training.datasets import opposite_of
from training.encoder import Encoder, Window
from training.recipe import ClaimRecipe


class Relation(IntEnum):
    UNKNOWN = 0
    MATCH = 1
    SAME_SIDE = 2
    OTHER_SIDE = 3
    DENIAL = 4
    OTHER_TOPIC = 5
    OTHER_SUBJECT = 6  # The same effect, claimed of something else.


def relation(left: Example, right: Example) -> Relation:
    a, b = left.statement, right.statement
    undecided = a.arguments & b.undecided or b.arguments & a.undecided
    if left.topic != right.topic:
        if undecided:
            return Relation.UNKNOWN
        return Relation.OTHER_SUBJECT if a.arguments & b.arguments else Relation.OTHER_TOPIC
    if left.topic is None or a.text == b.text:
        return Relation.UNKNOWN
    if a.side != b.side:
        denies = any(opposite_of(argument) in b.arguments for argument in a.arguments)
        return Relation.DENIAL if denies else Relation.OTHER_SIDE
    if a.arguments & b.arguments:
        return Relation.MATCH
    if undecided or left.is_rule_made or right.is_rule_made or not a.arguments | b.arguments:
        return Relation.UNKNOWN
    return Relation.SAME_SIDE


def claim_losses(
    encoder: Encoder, corpus: Corpus, recipe: ClaimRecipe, seed: int
) -> Iterator[Tensor]:
    """Yield one batch's loss after another. The encoder must be untuned at the first."""
    topics = corpus.argkp + corpus.perspectrum + corpus.written
    texts = sorted({s.text for topic in topics for s in topic.statements} | set(corpus.fillers))
    untuned = dict(zip(texts, encoder.embed([Window(text) for text in texts]), strict=True))
    unknown = torch.zeros_like(untuned[texts[0]])
    for batch in draw_batches(corpus, recipe, seed):
        before = torch.stack([untuned.get(example.source, unknown) for example in batch.examples])
        yield _batch_loss(batch, encoder(batch.windows), before, recipe)


def _batch_loss(batch: Batch, vectors: Tensor, before: Tensor, recipe: ClaimRecipe) -> Tensor:
    """Cross-entropy, averaged within each relation so that the common ones do not rule.

    Cosines across topics are also held near the base model's, which keeps themes recognisable.
    ``before`` has its vector for each example, or zeros for a filled-in template.
    """
    width = max(map(len, batch.vectors))
    own = torch.tensor([row + row[:1] * (width - len(row)) for row in batch.vectors])
    cosines = (vectors @ vectors[own[batch.alone, 0]].T)[own].amax(dim=1)
    arguments = [batch.examples[n] for n in batch.alone]
    relations = torch.tensor([[relation(e, a) for a in arguments] for e in batch.examples])
    weights = torch.tensor(
        [recipe.key_point_weight if a.statement.is_key_point else 1.0 for a in arguments]
    )
    logits = recipe.scale * (cosines - recipe.threshold)
    loss = _mean(softplus(-logits), (relations == Relation.MATCH) * weights)
    for kind, weight in (
        (Relation.SAME_SIDE, recipe.same_side_weight),
        (Relation.OTHER_SIDE, recipe.other_side_weight),
        (Relation.DENIAL, recipe.denial_weight),
        (Relation.OTHER_TOPIC, recipe.other_topic_weight),
        (Relation.OTHER_SUBJECT, recipe.other_subject_weight),
    ):
        loss = loss + weight * _mean(softplus(logits), (relations == kind) * weights)
    untuned = before @ before[batch.alone].T
    held = (relations == Relation.OTHER_TOPIC) & (untuned != 0)
    return loss + recipe.drift_weight * _mean((cosines - untuned).square(), held)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)
