"""What the embedder takes and gives."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from talkpoint_core.presets import PresetName
from talkpoint_core.vectors import Vectors

MAX_TEXTS = 2048
EmbeddableText = Annotated[str, Field(min_length=1, max_length=1_000_000)]


class Passages(BaseModel):
    """A text's vectors, with the span of each. Row 0 stands for all that was read.

    Rows from `quotable_from` on are the shortest spans, which serve as evidence.
    """

    spans: list[tuple[int, int]]
    quotable_from: NonNegativeInt
    vectors: Vectors

    @model_validator(mode="after")
    def _has_a_span_for_each_row(self) -> Self:
        if not self.quotable_from < len(self.spans) == len(self.vectors):
            raise ValueError("give one span for each vector, at least one of them quotable")
        return self


class EmbedRequest(BaseModel):
    preset: PresetName
    texts: list[EmbeddableText] = Field(max_length=MAX_TEXTS)
    passages: bool


class Embedded(BaseModel):
    fingerprint: str
    texts: list[Passages]
