"""The encoder as training runs it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from talkpoint_core.vectors import Matrix
from talkpoint_embedder.adapter import merge_adapter
from talkpoint_embedder.lexicon import Lexicon

MAX_TOKENS = 128
_FEWEST_ROW_TOKENS = 64
_TEXTS_A_PASS = 96


@dataclass
class Encoder:
    model: Any
    tokenizer: Any
    lexicon: Lexicon | None

    @classmethod
    def from_hub(cls, name: str, adapter: Path | None = None) -> Self:
        """Load a model with dropout off, which it stays in training too."""
        # On CPU, fused attention's backward pass is slower than the plain one.
        model = AutoModel.from_pretrained(name, attn_implementation="eager").eval()
        lexicon = merge_adapter(model.state_dict(), adapter) if adapter else None
        return cls(model, AutoTokenizer.from_pretrained(name), lexicon)

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Return the texts' unit vectors, in order.

        Texts share rows, masked from each other, so that almost no work goes to padding.
        """
        tokens = self._tokens(texts)
        lengths = [len(ids) for ids in tokens]
        width = max(_FEWEST_ROW_TOKENS, *lengths)
        starts, rows = _pack(lengths, width)
        size = rows * width
        ids, positions, owners = [0] * size, [0] * size, [-1] * size
        for number, (start, length) in enumerate(zip(starts, lengths, strict=True)):
            place = slice(start, start + length)
            ids[place], positions[place] = tokens[number], range(length)
            owners[place] = [number] * length
        input_ids, position_ids, owner = torch.tensor([ids, positions, owners]).view(3, rows, -1)
        states = self.model(
            input_ids=input_ids,
            position_ids=position_ids,
            token_type_ids=torch.zeros_like(input_ids),
            attention_mask=(owner[:, None, :, None] != owner[:, None, None, :]) * -1e9,
        ).last_hidden_state
        pooling = torch.arange(len(texts))[:, None] == owner.flatten()
        return normalize(pooling.float() @ states.flatten(0, 1), dim=1)

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> Matrix:
        """The embedder's vectors, for any number of texts."""
        starts = range(0, len(texts), _TEXTS_A_PASS)
        vectors = torch.cat([self(texts[at : at + _TEXTS_A_PASS]) for at in starts]).numpy()
        return self.lexicon.blend(vectors, self._tokens(texts)) if self.lexicon else vectors

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.tokenize(text))

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS).input_ids)


def _pack(lengths: Sequence[int], width: int) -> tuple[list[int], int]:
    """First fit, longest first. Return each text's offset in the flattened rows, and the rows."""
    starts = [0] * len(lengths)
    used: list[int] = []
    for text in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        fits = (row for row, taken in enumerate(used) if taken + lengths[text] <= width)
        row = next(fits, len(used))
        if row == len(used):
            used.append(0)
        starts[text] = row * width + used[row]
        used[row] += lengths[text]
    return starts, len(used)
