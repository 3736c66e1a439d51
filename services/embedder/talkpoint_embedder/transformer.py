"""The forward pass of BERT and MPNet over sequences packed end to end, with no padding."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from talkpoint_core.vectors import Matrix
from talkpoint_embedder.kernels import Hardware

# oneDNN compiles a kernel for each number of rows. Rounding up keeps the kernels few.
ROW_STEP = 16

# Query, key, value, attention output and attention norm, as each checkpoint names them.
_ATTENTION_PARTS = {
    "bert": ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"),
    "mpnet": ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"),
}

Config = Mapping[str, Any]
Weights = Mapping[str, Tensor]
Runs = list[tuple[int, int]]  # (sequences, their common length)


class Transformer:
    def __init__(self, config: Config, weights: Weights, hardware: Hardware) -> None:
        self._hardware = hardware
        self._words = weights["embeddings.word_embeddings.weight"].to(hardware.device)
        positions = weights["embeddings.position_embeddings.weight"]
        if config["model_type"] == "bert":
            positions = positions + weights["embeddings.token_type_embeddings.weight"][0]
            bias = None
        else:
            positions = positions[config["pad_token_id"] + 1 :]
            table = weights["encoder.relative_attention_bias.weight"]
            bias = hardware.place(_relative_bias(table, len(positions))).float()
        self._positions = positions.to(hardware.device)
        self._heads, self._position_bias = config["num_attention_heads"], bias
        self._norm = _norm(config, weights, "embeddings.LayerNorm", hardware)
        self._layers = [
            _Layer(config, weights, f"encoder.layer.{number}", hardware)
            for number in range(config["num_hidden_layers"])
        ]

    @torch.inference_mode()
    def __call__(self, sequences: Sequence[Sequence[int]], pause: Callable[[], object]) -> Matrix:
        """Return the sum of each sequence's last states. `pause` is called twice a layer."""
        lengths = [len(sequence) for sequence in sequences]
        runs = [(len(list(run)), length) for length, run in groupby(lengths)]
        spare = np.zeros(-sum(lengths) % ROW_STEP, np.int64)
        tokens = self._indices([*sequences, spare])
        places = self._indices([*(np.arange(length) for length in lengths), spare])
        states = self._norm(self._hardware.place(self._words[tokens] + self._positions[places]))
        attend = _Attention(states, runs, self._heads, self._position_bias)
        for layer in self._layers:
            for step in (partial(layer.mix, attend), layer.feed_forward):
                pause()
                states = step(states)
        parts = torch.split(states[: sum(lengths)].float(), [n * length for n, length in runs])
        sums = [part.view(*run, -1).sum(dim=1) for part, run in zip(parts, runs, strict=True)]
        return torch.cat(sums).cpu().numpy()

    def _indices(self, parts: list[Any]) -> Tensor:
        return torch.from_numpy(np.concatenate(parts)).to(self._hardware.device)


class _Layer:
    def __init__(self, config: Config, weights: Weights, name: str, hardware: Hardware) -> None:
        def dense(part: str) -> tuple[Tensor, Tensor]:
            return weights[f"{name}.{part}.weight"], weights[f"{name}.{part}.bias"]

        query, key, value, out, norm = (
            f"attention.{part}" for part in _ATTENTION_PARTS[config["model_type"]]
        )
        scale = (config["hidden_size"] // config["num_attention_heads"]) ** -0.5
        parts = zip(dense(query), dense(key), dense(value), strict=True)
        qkv_weight, qkv_bias = (torch.cat([q * scale, k, v]) for q, k, v in parts)
        self._qkv = hardware.linear(qkv_weight, qkv_bias)
        self._out = hardware.linear(*dense(out))
        self._attention_norm = _norm(config, weights, f"{name}.{norm}", hardware)
        self._up = hardware.linear(*dense("intermediate.dense"), gelu=True)
        self._down = hardware.linear(*dense("output.dense"))
        self._output_norm = _norm(config, weights, f"{name}.output.LayerNorm", hardware)

    def mix(self, attend: Callable[[Tensor], Tensor], states: Tensor) -> Tensor:
        return self._attention_norm(self._out(attend(self._qkv(states))).add_(states))

    def feed_forward(self, states: Tensor) -> Tensor:
        return self._output_norm(self._down(self._up(states)).add_(states))


class _Attention:
    """Attention within each sequence of one batch, in float32.

    Every torch call lets go of Python's lock, and beside other work waits to get it back. So the
    views of each run are made once, on buffers that all the layers share.
    """

    def __init__(self, states: Tensor, runs: Runs, heads: int, bias: Tensor | None) -> None:
        self._qkv = states.new_empty((len(states), 3 * states.shape[1]), dtype=torch.float32)
        self._context = torch.zeros_like(states)
        self._runs = []
        start = 0
        for count, length in runs:
            rows = slice(start, start + count * length)
            qkv = self._qkv[rows].view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
            context = self._context[rows].view(count, length, heads, -1).transpose(1, 2)
            mask = None if bias is None else bias[None, :, :length, :length]
            query, key, value = qkv.unbind()
            self._runs.append(((query, key, value, mask), context))
            start = rows.stop

    def __call__(self, qkv: Tensor) -> Tensor:
        self._qkv.copy_(qkv)
        for inputs, context in self._runs:
            context.copy_(functional.scaled_dot_product_attention(*inputs, scale=1.0))
        return self._context


def _norm(
    config: Config, weights: Weights, name: str, hardware: Hardware
) -> Callable[[Tensor], Tensor]:
    return partial(
        functional.layer_norm,
        normalized_shape=(config["hidden_size"],),
        weight=weights[f"{name}.weight"].to(hardware.device),
        bias=weights[f"{name}.bias"].to(hardware.device),
        eps=config["layer_norm_eps"],
    )


def _relative_bias(table: Tensor, length: int) -> Tensor:
    """MPNet's attention bias, (heads, length, length): near offsets exact, far ones in buckets."""
    offsets = torch.arange(length)[None, :] - torch.arange(length)[:, None]
    side, distance = len(table) // 2, offsets.abs()
    exact = side // 2
    far = torch.log(distance.clamp(min=1) / exact) / math.log(128 / exact) * (side - exact)
    buckets = torch.where(distance < exact, distance, (exact + far.long()).clamp(max=side - 1))
    return table[buckets + side * (offsets > 0)].permute(2, 0, 1).contiguous()
