"""What the analyses ask of the clusterer and the LLM gateway."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from talkpoint_core.contracts.gateway import Run
from talkpoint_core.vectors import Vectors

Part = Literal["train", "validation", "test"]


class Seeded(BaseModel):
    seed: int = Field(ge=0, lt=2**32)


class Labelled(Seeded):
    vectors: Vectors
    labels: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _has_a_label_for_each_row(self) -> Self:
        if len(self.labels) != len(self.vectors):
            raise ValueError("give one label for each vector")
        return self


class SplitRequest(Labelled):
    texts: list[str]

    @model_validator(mode="after")
    def _has_a_text_for_each_row(self) -> Self:
        if len(self.texts) != len(self.vectors):
            raise ValueError("give one text for each vector")
        return self


class Split(BaseModel):
    parts: list[Part]


class HeadRequest(Labelled):
    """The first `train` rows are fitted, and the others choose the regularisation."""

    train: int = Field(ge=1)


class Head(BaseModel):
    """A softmax over `vector @ weights.T + biases`."""

    labels: list[str]
    weights: Vectors
    biases: list[float]
    validation_loss: float


class TopicRequest(Seeded):
    texts: list[str]
    topics: int = Field(ge=2, le=100)


class Topics(BaseModel):
    words: list[str] = Field(description="Each topic's top words. Empty if no word recurs.")
    assigned: list[int | None] = Field(description="Each text's likeliest topic, if it has words.")


class LayoutRequest(Seeded):
    vectors: Vectors


class Layout(BaseModel):
    points: list[tuple[float, float]]


class EntityRequest(BaseModel):
    run: Run
    text: str


class NamedEntities(BaseModel):
    names: list[str]


class StanceRequest(BaseModel):
    run: Run
    text: str | None
    argument: str | None
    choices: list[str] = Field(min_length=2, max_length=50)


class Chosen(BaseModel):
    choice: str
