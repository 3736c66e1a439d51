"""Mixes a text's rarer words into its vector.

A tuned encoder attends to the reason that a text gives, and half forgets what it is about. The
words bring the subject back, for a table lookup.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from talkpoint_core.vectors import Matrix, unit


@dataclass(frozen=True)
class Lexicon:
    words: Matrix  # the model's input embeddings, a row a token
    weights: Matrix  # one a token
    centre: Matrix
    share: Matrix  # of the result, from 0 to 1

    def blend(self, vectors: Matrix, sequences: Sequence[Sequence[int]]) -> Matrix:
        """Take and give a unit vector for each sequence of tokens. None may be empty."""
        tokens = np.concatenate(sequences)
        rows = unit(self.words[tokens] - self.centre) * self.weights[tokens, None]
        starts = np.cumsum([0, *map(len, sequences[:-1])])
        return unit((1 - self.share) * vectors + self.share * unit(np.add.reduceat(rows, starts)))
