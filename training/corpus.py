"""The text that may train shipped weights, and the part held out to choose between runs."""

import zlib
from dataclasses import dataclass

from training.datasets import (
    WRITTEN,
    ClaimPair,
    Topic,
    load_argkp,
    load_chatter,
    load_claim_pairs,
    load_perspectrum,
    topics_from_pairs,
)


@dataclass(frozen=True)
class Corpus:
    argkp: list[Topic]
    perspectrum: list[Topic]
    pairs: list[ClaimPair]

    @property
    def written(self) -> list[Topic]:
        return topics_from_pairs(self.pairs, load_chatter())


def whole_corpus() -> Corpus:
    pairs = load_claim_pairs(*sorted(WRITTEN.glob("subjects-*.jsonl")))
    return Corpus(load_argkp("train"), load_perspectrum("train"), pairs)


def split_corpus() -> tuple[Corpus, Corpus]:
    """Return what trains and what is held out.

    Held out: every fourth ArgKP train topic, Perspectrum dev, and about a sixteenth of the
    model-written subjects.
    """
    whole = whole_corpus()
    held_out = Corpus(
        whole.argkp[1::4],
        load_perspectrum("dev"),
        [pair for pair in whole.pairs if _is_held_out(pair.subject)],
    )
    kept = Corpus(
        [topic for topic in whole.argkp if topic not in held_out.argkp],
        whole.perspectrum,
        [pair for pair in whole.pairs if not _is_held_out(pair.subject)],
    )
    return kept, held_out


def _is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % 16 == 0
