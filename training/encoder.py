"""The encoder as training runs it: one pass a window, one mean vector a span."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn.functional import normalize
from transformers import AutoModel, AutoTokenizer

from talkpoint_core.sentences import Span
from talkpoint_embedder.adapter import merge_adapter

BASE_MODELS = {
    "default": "sentence-transformers/all-MiniLM-L6-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
WINDOW_TOKENS = 128
_WINDOWS_A_PASS = 96


@dataclass(frozen=True)
class Window:
    """A text that is read in one pass. It yields its own vector, then one for each span."""

    text: str
    spans: tuple[Span, ...] = ()


@dataclass
class Encoder:
    model: Any
    tokenizer: Any
    bf16: bool

    @classmethod
    def from_hub(cls, name: str, adapter: Path | None = None, *, bf16: bool = False) -> Self:
        """Load a model with dropout off, which it stays in training too."""
        # On CPU, fused attention's backward pass is slower than the plain one.
        model = AutoModel.from_pretrained(name, attn_implementation="eager").eval()
        if adapter:
            merge_adapter(model.state_dict(), adapter)
        return cls(model, AutoTokenizer.from_pretrained(name), bf16)

    def __call__(self, windows: Sequence[Window]) -> Tensor:
        """Return the windows' unit vectors, in order.

        Windows share rows, masked from each other, so that almost no work goes to padding.
        """
        tokens = self.tokenizer(
            [window.text for window in windows], truncation=True, max_length=WINDOW_TOKENS
        ).encodings
        starts, rows = _pack([len(encoding) for encoding in tokens])
        size = rows * WINDOW_TOKENS
        ids, positions, owners = [0] * size, [0] * size, [-1] * size
        pooling = torch.zeros(sum(1 + len(window.spans) for window in windows), size)
        vector = 0
        for number, (window, encoding) in enumerate(zip(windows, tokens, strict=True)):
            length, start = len(encoding), starts[number]
            place = slice(start, start + length)
            ids[place], positions[place] = encoding.ids, range(length)
            owners[place] = [number] * length
            pooling[vector, place] = 1
            ends = [end for _, end in encoding.offsets]
            for row, (first, last) in enumerate(window.spans, vector + 1):
                pooling[row, place] = torch.tensor([first < end <= last for end in ends])
            vector += 1 + len(window.spans)
        input_ids, position_ids, owner = torch.tensor([ids, positions, owners]).view(3, rows, -1)
        hidden = owner[:, None, :, None] != owner[:, None, None, :]
        mask = hidden.to(torch.bfloat16 if self.bf16 else torch.float32) * -1e9
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            states = self.model(
                input_ids=input_ids,
                position_ids=position_ids,
                token_type_ids=torch.zeros_like(input_ids),
                attention_mask=mask,
            ).last_hidden_state
        return normalize(pooling @ states.float().flatten(0, 1), dim=1)

    @torch.no_grad()
    def embed(self, windows: Sequence[Window]) -> Tensor:
        """As calling it, for any number of windows and without gradients."""
        starts = range(0, len(windows), _WINDOWS_A_PASS)
        return torch.cat([self(windows[start : start + _WINDOWS_A_PASS]) for start in starts])

    def count_tokens(self, text: str) -> int:
        return len(self.tokenizer.tokenize(text))


def _pack(lengths: Sequence[int]) -> tuple[list[int], int]:
    """First fit, longest first. Return each text's offset in the flattened rows, and the rows."""
    starts = [0] * len(lengths)
    used: list[int] = []
    for text in sorted(range(len(lengths)), key=lambda n: -lengths[n]):
        fits = (row for row, taken in enumerate(used) if taken + lengths[text] <= WINDOW_TOKENS)
        row = next(fits, len(used))
        if row == len(used):
            used.append(0)
        starts[text] = row * WINDOW_TOKENS + used[row]
        used[row] += lengths[text]
    return starts, len(used)
