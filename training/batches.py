"""Cuts topics into batches. Within a topic, only the claim made can lower the loss."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from training.datasets import Statement, Topic

_TEXTS_A_GROUP = 26
_FEWEST_EXAMPLES = 24


class Example(NamedTuple):
    topic: str
    statement: Statement


def one_pass(topics: Sequence[Topic], seed: int, *, both_sides: bool) -> list[list[Example]]:
    """Each text once, beside the key points that it is to choose from."""
    rng = random.Random(seed)
    groups = [
        [Example(topic.name, statement) for statement in group]
        for topic in topics
        for sides in ([(1, -1)] if both_sides else [(1,), (-1,)])
        for group in _groups(topic, sides, rng)
    ]
    rng.shuffle(groups)
    batches: list[list[Example]] = [[]]
    for group in groups:
        if len(batches[-1]) >= _FEWEST_EXAMPLES:
            batches.append([])
        batches[-1] += group
    return batches


def _groups(topic: Topic, sides: tuple[int, ...], rng: random.Random) -> Iterator[list[Statement]]:
    points = [point for side in sides for point in topic.key_points(side)]
    texts = [text for side in sides for text in topic.texts(side)]
    chatter = topic.texts(0)
    texts += rng.sample(chatter, len(chatter) * len(sides) // 2)
    rng.shuffle(texts)
    count = max(1, round(len(texts) / _TEXTS_A_GROUP))
    for number in range(count if texts else 0):
        yield texts[number::count] + points
