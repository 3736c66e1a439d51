"""What the clusterer takes and gives. Creatives and arguments are named by position."""

from typing import NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.presets import Clustering
from talkpoint_core.vectors import Vectors


class ClaimExamples(BaseModel):
    """Sentences that the clusterer wants embedded, to learn what a claim looks like."""

    texts: list[str]


class Creative(BaseModel):
    text: str
    ads: PositiveInt
    passages: Passages


class ClusterRequest(BaseModel):
    creatives: list[Creative]
    clustering: Clustering
    claim_examples: Vectors
    threshold: float = Field(ge=0, le=1, description="The least cosine of a match.")
    first_round: bool = True
    seed: int = Field(0, ge=0, lt=2**32)


class Quote(NamedTuple):
    creative: int
    text: str


class Cluster(BaseModel):
    creatives: PositiveInt
    centroid: Vectors
    exemplars: list[Quote]
    outsiders: list[Quote] = Field(description="Near non-members, for contrast.")
    sentences: list[Quote] = Field(description="What the extractive writer may pick from.")


class Clusters(BaseModel):
    clusters: list[Cluster]


class ExtractRequest(BaseModel):
    clusters: list[Cluster]
    sentence_vectors: Vectors = Field(description="Each cluster's sentences, embedded alone.")
    claim_examples: Vectors


class Extracted(BaseModel):
    quotes: list[Quote | None] = Field(description="Null where no sentence states a claim.")


class MergeRequest(BaseModel):
    texts: list[str]
    vectors: Vectors
    settled: NonNegativeInt = Field(description="The first arguments that stay as they are.")
    creatives: list[int] = Field(description="One count for each of the other arguments.")
    threshold: float
    keep_opposites_apart: bool


class MergeCandidate(NamedTuple):
    kept: int
    merged: int
    similarity: float


class MergeCandidates(BaseModel):
    merges: list[MergeCandidate]


class ThemeRequest(BaseModel):
    texts: list[str]
    vectors: Vectors
    themes: list[str | None]


class Theme(BaseModel):
    name: str
    discovered: bool
    arguments: list[int]


class Themes(BaseModel):
    themes: list[Theme] = Field(description="A home for each argument that had no theme.")
