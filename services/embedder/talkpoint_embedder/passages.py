"""How a creative is cut into passages, each of which the encoder reads alone.

Pooling sentences from one pass over the whole ad costs the same, but the text around a claim then
colours its vector. Alone, a sentence gives one vector wherever it stands, and is cached once.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.sentences import Span, split_sentences
from talkpoint_core.vectors import unit
from talkpoint_embedder.encoder import Encoded

# A creative this short is also read whole, since its claim may span its sentences. Reading longer
# ones twice gains nothing in `training.evaluate`.
WHOLE_CHARACTERS = 160
# A longer sentence is a run of text without stops. It is read in parts that overlap by half.
SENTENCE_CHARACTERS = 400
PART_CHARACTERS = 200


def cut(text: str) -> list[Span]:
    """The spans to embed. The whole text, if it is one of them, is the first."""
    sentences = [span for span in split_sentences(text) if _is_phrase(text[slice(*span)])]
    spans = [part for span in sentences or [(0, len(text))] for part in _parts(text, *span)]
    whole = (0, len(text))
    if len(text) <= WHOLE_CHARACTERS and text[slice(*spans[0])].strip() != text.strip():
        return [whole, *spans]
    return spans


def compose(text: str, spans: list[Span], encoded: Sequence[Encoded]) -> Passages:
    """Where the whole text was not read, the mean of its passages stands for it."""
    whole, vectors = (0, len(text)), np.stack([one.vector for one in encoded])
    if len(spans) == 1 or spans[0] == whole:
        return Passages(spans=spans, quotable_from=int(len(spans) > 1), vectors=vectors)
    mean = unit(np.array([one.tokens for one in encoded], np.float32) @ vectors)
    return Passages(spans=[whole, *spans], quotable_from=1, vectors=np.vstack([mean, vectors]))


def _is_phrase(sentence: str) -> bool:
    """A lone word or link claims nothing. Some scripts have no spaces, so they always pass."""
    return not sentence.isascii() or len(sentence.split(maxsplit=1)) > 1


def _parts(text: str, start: int, end: int) -> Iterator[Span]:
    if end - start > SENTENCE_CHARACTERS:
        while end - start > PART_CHARACTERS:
            yield start, _space_before(text, start + PART_CHARACTERS)
            start = _space_before(text, start + PART_CHARACTERS // 2) + 1
    yield start, end


def _space_before(text: str, place: int) -> int:
    space = text.rfind(" ", place - 30, place)
    return place if space < 0 else space
