"""Weighs each token by how rare it is in the training text."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

from training.encoder import Encoder

_HALF_WEIGHT_FREQUENCY = 5e-4


def fit_lexicon(encoder: Encoder, texts: Sequence[str], share: float) -> dict[str, Tensor]:
    """The adapter's entries for `talkpoint_embedder.lexicon`."""
    tokenizer, words = encoder.tokenizer, encoder.model.get_input_embeddings().weight.detach()
    tokens = torch.tensor([*chain(*tokenizer(list(texts)).input_ids)])
    frequency = torch.bincount(tokens, minlength=len(words)) / len(tokens)
    spellings = tokenizer.convert_ids_to_tokens(range(len(words)))
    is_word = torch.tensor([len(s) > 1 and s.removeprefix("##").isalnum() for s in spellings])
    weights = is_word * _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + frequency)
    usage = frequency * weights
    return {
        "lexicon.weights": weights,
        "lexicon.centre": usage @ words / usage.sum(),
        "lexicon.share": torch.tensor([share]),
    }
