"""What the mapper takes and gives."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.presets import MAX_TOP_K
from talkpoint_core.vectors import Matrix, Vectors


class IndexedArgument(BaseModel):
    id: str
    theme: str | None
    threshold: float = Field(ge=-1, le=1)
    guarded: bool = Field(True, description="False lifts the margin for this argument.")


class Index(BaseModel):
    """Everything that decides a match. An index never changes once it has a name."""

    fingerprint: str
    margin: float = Field(ge=0, le=2)
    arguments: list[IndexedArgument] = Field(min_length=1)
    vectors: Vectors

    @cached_property
    def thresholds(self) -> Matrix:
        return np.array([[one.threshold] for one in self.arguments], np.float32)

    @cached_property
    def lowest_threshold(self) -> float:
        return float(self.thresholds.min())

    @cached_property
    def margins(self) -> Matrix:
        return np.array(
            [[self.margin if a.guarded else np.inf] for a in self.arguments], np.float32
        )

    @model_validator(mode="after")
    def _has_a_vector_for_each_argument(self) -> Self:
        if len(self.vectors) != len(self.arguments) or not self.vectors.size:
            raise ValueError("give one vector for each argument")
        return self


class Query(BaseModel):
    theme: str | None
    passages: Passages


class SearchRequest(BaseModel):
    fingerprint: str
    queries: list[Query]
    top_k: int = Field(ge=1, le=MAX_TOP_K)
    min_similarity: float | None = Field(None, ge=-1, le=1)


class Hit(NamedTuple):
    """An argument that a creative pushes, and the span of the evidence."""

    argument_id: str
    similarity: float
    start: int
    end: int


class Found(BaseModel):
    hits: list[list[Hit]]
