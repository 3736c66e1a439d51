"""An ad's similarity to an argument as the product takes it: that of its best passage."""

from collections.abc import Iterable, Sequence

import numpy as np

from talkpoint_embedder.encoder import Encoded
from talkpoint_embedder.passages import compose, cut
from training.encoder import Encoder
from training.metrics import Scores


class Scorer:
    """A ``Similarity`` that embeds each text once."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._encoded: dict[str, Encoded] = {}

    def __call__(self, ads: Sequence[str], arguments: Sequence[str]) -> Scores:
        self.prepare(ads)
        targets = self.whole(arguments).T
        return np.stack([(self._passages(ad) @ targets).max(axis=0) for ad in ads])

    def whole(self, texts: Sequence[str]) -> Scores:
        """Return one vector a text, as an argument gets."""
        self._embed(texts)
        return np.stack([self._encoded[text].vector for text in texts])

    def prepare(self, texts: Iterable[str]) -> None:
        """Embed many texts' passages at once, which is faster than a few at a time."""
        self._embed(text[start:end] for text in texts for start, end in cut(text))

    def _passages(self, text: str) -> Scores:
        spans = cut(text)
        return compose(text, spans, [self._encoded[text[slice(*span)]] for span in spans]).vectors

    def _embed(self, texts: Iterable[str]) -> None:
        if new := [text for text in dict.fromkeys(texts) if text not in self._encoded]:
            vectors = self._encoder.embed(new)
            for text, vector in zip(new, vectors, strict=True):
                self._encoded[text] = Encoded(
                    vector, self._encoder.count_tokens(text) + 2, len(text)
                )
