"""The settings of training, chosen on what ``training.corpus`` holds out."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Run:
    """A fine-tune on some of the data."""

    sources: tuple[str, ...]  # fields of the corpus
    learning_rate: float
    other_side_weight: float = 0.0  # with none, a batch holds one side only
    denial_weight: float = 0.0
    passes: tuple[float, ...] = (1,)  # how much of the data each goes through
    written_stride: int = 1  # take every nth model-written subject
    reconciles: bool = False  # start from the sum of the runs before it, not from the base model


@dataclass(frozen=True)
class Recipe:
    """Each run, and how much of its change the adapter carries. The rank makes that 5 MB."""

    runs: dict[str, tuple[Run, float]]
    rank: int
    lexicon_share: float = 0.0  # words do not carry over between languages


SEED = 0

_CROWD = Run(("argkp",), 1e-4)
_REASONS = Run(("written",), 1e-4)
_SIDES = Run(
    ("written", "perspectrum"), 1.5e-4, other_side_weight=0.5, denial_weight=2.0, passes=(1, 1)
)

_JOINT = Run(
    ("argkp", "written"),
    5e-5,
    other_side_weight=0.25,
    denial_weight=2.0,
    written_stride=4,
    reconciles=True,
)

RECIPES = {
    "default": Recipe(
        {
            "crowd": (_CROWD, 0.25),
            "reasons": (_REASONS, 0.35),
            "sides": (_SIDES, 0.55),
            "joint": (_JOINT, 0.6),
        },
        rank=116,
        lexicon_share=0.35,
    ),
    "multilingual": Recipe(
        {
            "crowd": (_CROWD, 0.45),
            "sides": (replace(_SIDES, passes=(0.25,)), 0.55),
            "joint": (replace(_JOINT, written_stride=12), 0.5),
        },
        rank=58,
    ),
}
