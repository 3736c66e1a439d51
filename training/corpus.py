"""The text that may train shipped weights, and the part held out to choose between runs."""

import zlib
from dataclasses import dataclass

from training.datasets import (
    WRITTEN,
    ClaimPair,
    Topic,
    load_argkp,
    load_claim_pairs,
    load_perspectrum,
    read_lines,
    topics_from_pairs,
)


@dataclass(frozen=True)
class Corpus:
    argkp: list[Topic]
    perspectrum: list[Topic]
    pairs: list[ClaimPair]
    fillers: list[str]

    @property
    def written(self) -> list[Topic]:
        return topics_from_pairs(self.pairs)


def whole_corpus() -> Corpus:
    pairs = load_claim_pairs(*sorted(WRITTEN.glob("subjects-*.jsonl")))
    fillers = [line for path in sorted(WRITTEN.glob("fillers*.txt")) for line in read_lines(path)]
    return Corpus(load_argkp("train"), load_perspectrum("train"), pairs, fillers)


def split_corpus() -> tuple[Corpus, Corpus]:
    """Return what trains and what is held out.

    Held out: every fourth ArgKP train topic, Perspectrum dev, and about an eighth of the
    model-written subjects and fillers.
    """
    whole = whole_corpus()
    held_out = Corpus(
        whole.argkp[1::4],
        load_perspectrum("dev"),
        [pair for pair in whole.pairs if _is_held_out(pair.subject)],
        [filler for filler in whole.fillers if _is_held_out(filler)],
    )
    kept = Corpus(
        [topic for topic in whole.argkp if topic not in held_out.argkp],
        whole.perspectrum,
        [pair for pair in whole.pairs if not _is_held_out(pair.subject)],
        [filler for filler in whole.fillers if not _is_held_out(filler)],
    )
    return kept, held_out


def _is_held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % 8 == 0
