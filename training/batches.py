"""Draws the claim run's batches: a few topics' statements, alone and inside composed ads."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from talkpoint_core.sentences import split_sentences
from training.corpus import Corpus
from training.datasets import Statement, Topic, opposite_of
from training.encoder import Window
from training.flips import denials, restatements
from training.recipe import ClaimRecipe
from training.templates import Effect, load_effects, load_subjects

_T = TypeVar("_T")
_MAX_AD_CHARACTERS = 420  # Stays inside one window.


@dataclass(frozen=True)
class Example:
    """A statement in a batch. A filler has no topic. ``source`` is the text before any rule."""

    statement: Statement
    topic: str | None
    source: str

    @property
    def is_rule_made(self) -> bool:
        return self.source != self.statement.text


@dataclass
class Batch:
    """``vectors[n]`` numbers the encoder's outputs whose best cosine scores example ``n``.

    The examples in ``alone`` have a window to themselves, so they also act as arguments.
    """

    windows: list[Window] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    vectors: list[list[int]] = field(default_factory=list)
    alone: list[int] = field(default_factory=list)

    def add_alone(self, example: Example) -> None:
        text = example.statement.text
        sentences = split_sentences(text) if len(text) <= _MAX_AD_CHARACTERS else []
        self.alone.append(len(self.examples))
        self.examples.append(example)
        self.vectors.append(self._add(Window(text, tuple(sentences) if sentences[1:] else ())))

    def add_composed(self, parts: Sequence[Example]) -> None:
        """Join the parts into one ad. If just one is a claim, the window's vector is its too."""
        text, spans, owners = "", [], []
        for number, part in enumerate(parts):
            piece = part.statement.text
            piece = piece[0].upper() + piece[1:] + ("." if piece[-1].isalnum() else "")
            for start, end in split_sentences(piece) or [(0, len(piece))]:
                spans.append((len(text) + start, len(text) + end))
                owners.append(number)
            text += piece + " "
        whole, *sentences = self._add(Window(text, tuple(spans)))
        claims = [part for part in parts if part.topic]
        for number, part in enumerate(parts):
            own = [v for v, owner in zip(sentences, owners, strict=True) if owner == number]
            self.examples.append(part)
            self.vectors.append([*own, whole] if claims == [part] else own)

    def _add(self, window: Window) -> list[int]:
        first = sum(1 + len(earlier.spans) for earlier in self.windows)
        self.windows.append(window)
        return list(range(first, first + 1 + len(window.spans)))


def draw_batches(corpus: Corpus, recipe: ClaimRecipe, seed: int) -> Iterator[Batch]:
    rng = random.Random(seed)
    argkp, perspectrum, written = (
        _shuffled_forever(topics, rng)
        for topics in (corpus.argkp, _weighted(corpus.perspectrum), _weighted(corpus.written))
    )
    fillers = (Example(Statement(t, 0), None, t) for t in _shuffled_forever(corpus.fillers, rng))
    effects, subjects = _shuffled_forever(load_effects(), rng), load_subjects()
    while True:
        groups = [_draw_crowd(next(argkp), recipe, rng)]
        for topic in (next(perspectrum), *islice(written, recipe.written_topics)):
            groups.append(_draw_arguments(topic, recipe, rng))
        groups += _draw_effects(list(islice(effects, recipe.effects)), subjects, recipe, rng)
        batch = Batch()
        for group in groups:
            _add_group(batch, group + _flip_some(group, recipe, rng), fillers, recipe, rng)
        for _ in range(recipe.fillers):
            batch.add_alone(next(fillers))
        yield batch


def _draw_crowd(topic: Topic, recipe: ClaimRecipe, rng: random.Random) -> list[Example]:
    """One side's key points and texts, and a few of the other side's."""
    side = rng.choice([1, -1])
    statements = [
        *topic.key_points(side),
        *_sample(topic.texts(side), recipe.argkp_texts, rng),
        *_sample(topic.key_points(-side), 3, rng),
        *_sample(topic.texts(-side), recipe.argkp_texts // 6, rng),
    ]
    return [Example(s, topic.name, s.text) for s in statements]


def _draw_arguments(topic: Topic, recipe: ClaimRecipe, rng: random.Random) -> list[Example]:
    """A few arguments, each with its key point, some wordings, and its opposite if it has one."""
    points = {min(s.arguments): s for s in topic.statements if s.is_key_point}
    chosen: dict[str, Statement] = {}
    for argument in _sample(list(points), len(points), rng):
        if len(chosen) < recipe.arguments_a_topic:
            chosen |= {a: points[a] for a in (argument, opposite_of(argument)) if a in points}
    statements = []
    for point in chosen.values():
        wordings = [s for s in topic.texts(point.side) if s.arguments == point.arguments]
        statements += [point, *_sample(wordings, recipe.wordings, rng)]
    return [Example(s, topic.name, s.text) for s in statements]


def _draw_effects(
    effects: list[tuple[Effect, Effect]],
    subjects: list[list[str]],
    recipe: ClaimRecipe,
    rng: random.Random,
) -> list[list[Example]]:
    """Effects and their contraries for one subject, and a key point of each for another."""
    subject, decoy = rng.sample(subjects, 2)
    own, others = [], []
    for pair in effects:
        others.append(rng.choice(pair).key_point(decoy, rng))
        for effect in pair:
            own += [effect.key_point(subject, rng), *effect.draw_ads(subject, recipe.wordings, rng)]
    return [
        [Example(s, names[0], s.text) for s in statements]
        for names, statements in ((subject, own), (decoy, others))
    ]


def _flip_some(group: list[Example], recipe: ClaimRecipe, rng: random.Random) -> list[Example]:
    flipped = []
    for example in group:
        source = example.statement
        if not source.arguments or rng.random() >= recipe.flip_share:
            continue
        opposites = frozenset(map(opposite_of, source.arguments))
        made = [
            Statement(t, -source.side, opposites) for t in _sample(denials(source.text), 1, rng)
        ]
        if rng.random() < 0.5:
            texts = _sample(restatements(source.text), 1, rng)
            made += [Statement(t, source.side, source.arguments) for t in texts]
        flipped += [Example(statement, example.topic, source.text) for statement in made]
    return flipped


def _add_group(
    batch: Batch,
    group: list[Example],
    fillers: Iterator[Example],
    recipe: ClaimRecipe,
    rng: random.Random,
) -> None:
    """Add one topic's examples, a share of them inside ads of one or two claims and filler."""
    waiting: dict[int, list[Example]] = {1: [], -1: []}
    for example in group:
        if not example.statement.is_key_point and rng.random() < recipe.composed_share:
            waiting[example.statement.side].append(example)
        else:
            batch.add_alone(example)
    for claims in waiting.values():
        while claims:
            parts = [claims.pop() for _ in range(min(len(claims), rng.randint(1, 3)))]
            parts += [next(fillers) for _ in range(rng.randint(len(parts) == 1, 2))]
            if sum(len(part.statement.text) for part in parts) <= _MAX_AD_CHARACTERS:
                batch.add_composed(_sample(parts, len(parts), rng))


def _weighted(topics: list[Topic]) -> list[Topic]:
    """Repeat large topics, so that each statement is drawn about as often as any other."""
    return [topic for topic in topics for _ in range(round(len(topic.statements) / 7))]


def _shuffled_forever(items: Sequence[_T], rng: random.Random) -> Iterator[_T]:
    while True:
        yield from rng.sample(items, len(items))


def _sample(items: Sequence[_T], most: int, rng: random.Random) -> list[_T]:
    return rng.sample(items, min(most, len(items)))
