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
            adapter[name] = delta
        else:
            left, singular, right = torch.linalg.svd(delta, full_matrices=False)
            root = singular[:rank].sqrt()
            adapter[f"{name}.up"] = left[:, :rank] * root
            adapter[f"{name}.down"] = root[:, None] * right[:rank]
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file({name: tensor.half().contiguous() for name, tensor in adapter.items()}, path)
