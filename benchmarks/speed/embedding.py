"""The embedder alone, like for like."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from benchmarks.speed import peers
from benchmarks.speed.load import Caller, Row, ads, faster
from tests.support.servers import Server

from talkpoint_core.presets import PRESETS, Preset
from talkpoint_embedder.checkpoint import Checkpoint
from talkpoint_embedder.encoder import Encoder
from talkpoint_embedder.kernels import Hardware

ADS = {"paper": 96, "default": 512}
CALLERS = 32


def rows(folder: Path) -> Iterator[Row]:
    low = str(Hardware.detect().dtype).removeprefix("torch.")
    if torch.cuda.is_available():
        tried = [("float16", size) for size in (64, 128, 256, 512)]
    else:
        tried = [(low, size) for size in (1, 4, 16)]
    for name, count in ADS.items():
        preset = PRESETS[name]
        label = preset.base_model.split("-")[2]
        bulk, singles = ads()[:count], ads()[count : 2 * count]
        with Server(folder / name, "embedder", embedder_preload=name) as server:
            ours = _rates(Caller(server.port, "/v1/embeddings"), name, bulk, singles)
        library = peers.sentence_transformers(preset.base_model, bulk, [peers.DEFAULTS, *tried])
        best = max(library, key=library.__getitem__)
        for setting in dict.fromkeys([peers.DEFAULTS, best]):
            how = "defaults" if setting == peers.DEFAULTS else f"{setting[0]}, batch {setting[1]}"
            with peers.infinity(preset.base_model, setting) as port:
                theirs = _rates(Caller(port, "/embeddings"), preset.base_model, bulk, singles)
            yield faster(
                f"{label}, bulk", ours[0], library[setting], f"sentence-transformers, {how}"
            )
            yield faster(f"{label}, bulk", ours[0], theirs[0], f"Infinity, {how}")
            yield faster(f"{label}, {CALLERS} callers", ours[1], theirs[1], f"Infinity, {how}")
        yield from _fidelity(label, preset, bulk, ours[0])


def _rates(
    caller: Caller, model: str, bulk: Sequence[str], singles: Sequence[str]
) -> tuple[float, float]:
    def body(texts: Sequence[str]) -> dict[str, object]:
        return {"model": model, "input": texts, "encoding_format": "base64"}

    caller.post_together([body(ads()[-16:])], 1)  # its own connection: a peer closes an idle one
    together = caller.post_together([body([text]) for text in singles], CALLERS)
    return len(bulk) / caller.post(body(bulk)), len(singles) / together


def _fidelity(label: str, preset: Preset, texts: Sequence[str], rate: float) -> Iterator[Row]:
    """How near the vectors are to float32's, and how near the speed is to the machine's peak."""
    checkpoint = Checkpoint.from_preset(preset)
    fast, exact = (
        Encoder.from_checkpoint(checkpoint, Hardware.detect(None, precision))
        for precision in ("auto", "float32")
    )
    tokens = fast.tokenize(texts)
    least = min(
        fast.encode([one], lambda: None)[0].vector @ exact.encode([one], lambda: None)[0].vector
        for one in tokens
    )
    yield Row(f"{label}, least cosine to float32", f"{least:.5f}", "", "")
    layers = (w for name, w in checkpoint.weights.items() if ".layer." in name and w.dim() == 2)
    flops = 2 * sum(w.numel() for w in layers) * np.mean([len(one.ids) for one in tokens]) * rate
    peak = _peak_flops()
    shown = f"{flops / 1e9:.0f} GFLOP/s", f"peak: {peak / 1e9:.0f}", f"{flops / peak:.0%}"
    yield Row(f"{label}, bulk, matrix products", *shown)


def _peak_flops(size: int = 2048) -> float:
    """The best of the plain product and the encoder's own, in the encoder's arithmetic."""
    hardware, weight = Hardware.detect(), torch.randn(size, size)
    matrix, seconds = hardware.place(weight), []
    for multiply in [matrix.matmul, hardware.linear(weight, weight[0])] * 10:
        began = time.perf_counter()
        multiply(matrix)[0, 0].item()
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds)
