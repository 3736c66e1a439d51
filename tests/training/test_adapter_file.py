import torch
from training.adapter import save_adapter

from talkpoint_embedder.adapter import merge_adapter


def test_a_low_rank_change_survives_saving_and_merging(tmp_path):
    torch.manual_seed(0)
    deltas = {"weight": torch.randn(12, 2) @ torch.randn(2, 8), "bias": torch.randn(12)}
    save_adapter(deltas, rank=2, path=tmp_path / "adapter.safetensors")
    weights = {name: torch.ones_like(delta) for name, delta in deltas.items()}
    merge_adapter(weights, tmp_path / "adapter.safetensors")
    for name, delta in deltas.items():
        torch.testing.assert_close(weights[name], 1 + delta, atol=0.03, rtol=0)
