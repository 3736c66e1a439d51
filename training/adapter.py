"""Cuts a full fine-tune down to the adapter that the embedder merges at load."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor


def save_adapter(deltas: Mapping[str, Tensor], rank: int, path: Path) -> None:
    """Write each vector's change whole, and each matrix's best fit of the given rank."""
    adapter = {}
    for name, delta in deltas.items():
        if delta.ndim == 1:
            adapter[name] = delta.half()
        else:
            left, singular, right = torch.linalg.svd(delta, full_matrices=False)
            (up, up_steps), (down, down_steps) = _bytes(left.T[:rank]), _bytes(right[:rank])
            adapter[f"{name}.up"], adapter[f"{name}.down"] = up.T, down
            adapter[f"{name}.scales"] = singular[:rank] * up_steps * down_steps
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.contiguous() for name, tensor in adapter.items()}, path)


def _bytes(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Rows in 8 bits, and each one's step. Twice the rank gains more than 16 bits would."""
    steps = rows.abs().amax(dim=1) / 127
    return (rows / steps[:, None]).round().to(torch.int8), steps
