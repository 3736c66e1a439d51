"""The settings of training, chosen on what ``training.corpus`` holds out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ClaimRecipe:
    learning_rate: float = 4e-4

    # What a batch holds, beside one ArgKP topic and one Perspectrum claim.
    argkp_texts: int = 10
    written_topics: int = 3
    arguments_a_topic: int = 4
    effects: int = 3
    wordings: int = 2
    flip_share: float = 0.3
    composed_share: float = 0.15
    fillers: int = 3

    # The loss. Each weight is relative to that of a match.
    threshold: float = 0.55
    scale: float = 12.0
    key_point_weight: float = 3.0
    same_side_weight: float = 2.0
    other_side_weight: float = 0.3
    denial_weight: float = 1.5
    other_topic_weight: float = 1.0
    other_subject_weight: float = 0.15
    drift_weight: float = 5.0


@dataclass(frozen=True)
class AdapterRecipe:
    """A share is how much of a run's change the adapter carries. The rank makes it 5 MB."""

    claim_steps: int
    key_point_share: float
    claim_share: float
    rank: int


SEED = 0
KEY_POINT_LEARNING_RATE = 1e-4
ADAPTERS = {
    "default": AdapterRecipe(claim_steps=600, key_point_share=0.6, claim_share=0.45, rank=58),
    "multilingual": AdapterRecipe(claim_steps=300, key_point_share=0.6, claim_share=0.45, rank=29),
}
