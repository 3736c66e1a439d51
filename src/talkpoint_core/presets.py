"""Presets: bundles of settings on the one pipeline. `docs/quality.md` says what chose each."""

from dataclasses import dataclass, replace
from typing import Literal

PresetName = Literal["default", "paper", "multilingual"]
Clustering = Literal["claims", "k-means"]

MAX_TOP_K = 100


@dataclass(frozen=True)
class Preset:
    name: PresetName
    base_model: str
    tuned: bool
    english_only: bool
    passages: bool  # match each sentence too, and read past the encoder's length limit
    clustering: Clustering
    sample: int  # the most creatives of one theme that a round clusters
    rounds: int
    min_gain: float  # a round that newly matches a smaller share of creatives is the last
    summarise: bool
    threshold: float
    extractive_threshold: float  # ads are nearer to one another than to a tidy key point
    margin: float  # how far a match may trail the best argument for the same passage
    top_k: int
    merge_threshold: float
    guard_merges: bool  # keep opposite claims apart, and let the LLM confirm each merge


_DEFAULT = Preset(
    name="default",
    base_model="sentence-transformers/all-MiniLM-L6-v2",
    tuned=True,
    english_only=True,
    passages=True,
    clustering="claims",
    sample=4000,
    rounds=4,
    min_gain=0.03,
    summarise=False,
    threshold=0.4,
    extractive_threshold=0.5,
    margin=0.05,
    top_k=5,
    merge_threshold=0.7,
    guard_merges=True,
)

PRESETS: dict[PresetName, Preset] = {
    "default": _DEFAULT,
    "multilingual": replace(
        _DEFAULT,
        name="multilingual",
        base_model="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        english_only=False,
        threshold=0.45,
        extractive_threshold=0.55,
        merge_threshold=0.75,
    ),
    "paper": Preset(
        name="paper",
        base_model="sentence-transformers/all-mpnet-base-v2",
        tuned=False,
        english_only=True,
        passages=False,
        clustering="k-means",
        sample=20_000,
        rounds=2,
        min_gain=0.0,
        summarise=True,
        threshold=0.5,
        extractive_threshold=0.5,
        margin=2.0,
        top_k=1,
        merge_threshold=0.7,
        guard_merges=False,
    ),
}
