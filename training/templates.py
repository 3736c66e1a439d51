"""Model-written sentences with a slot for a subject: any effect can be claimed of any subject."""

import random
import re
from dataclasses import dataclass

from training.datasets import ROOT, Statement, opposite_of, read_lines

_FOLDER = ROOT / "training" / "data" / "templates"
_SLOT = re.compile(r"\bX\b")
_KEY_POINTS = 2  # A line's first sentences are tidy claims; the rest read like ads.


@dataclass(frozen=True)
class Effect:
    """Ways to say that a subject has one effect. ``side`` is 1 if the effect is welcome."""

    argument: str
    side: int
    key_points: tuple[str, ...]
    ads: tuple[str, ...]

    def key_point(self, names: list[str], rng: random.Random) -> Statement:
        text = _fill(rng.choice(self.key_points), rng.choice(names))
        return Statement(text, self.side, frozenset([self.argument]), is_key_point=True)

    def draw_ads(self, names: list[str], count: int, rng: random.Random) -> list[Statement]:
        """An ad with no slot could be about any subject, so it is undecided for the others."""
        own = frozenset([self.argument])
        return [
            Statement(
                _fill(ad, rng.choice(names)),
                self.side,
                own,
                undecided=frozenset() if _SLOT.search(ad) else own,
            )
            for ad in rng.sample(self.ads, count)
        ]


def load_effects() -> list[tuple[Effect, Effect]]:
    """Return each welcome effect with its contrary."""
    lines = [tuple(line[2:].split(" | ")) for line in read_lines(_FOLDER / "effects.txt")]
    return [
        (
            Effect(good[0], 1, good[:_KEY_POINTS], good[_KEY_POINTS:]),
            Effect(opposite_of(good[0]), -1, bad[:_KEY_POINTS], bad[_KEY_POINTS:]),
        )
        for good, bad in zip(lines[::2], lines[1::2], strict=True)
    ]


def load_subjects() -> list[list[str]]:
    """Return each subject's names."""
    return [line.split(" | ") for line in read_lines(_FOLDER / "subjects.txt")]


def _fill(template: str, name: str) -> str:
    text = _SLOT.sub(name, template)
    return text[0].upper() + text[1:]
