"""The analyses that run as jobs: what starts each, and its result."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from talkpoint_core.contracts.analyses import Answer, Dimension, Filter
from talkpoint_core.contracts.api import Line, StrictBody
from talkpoint_core.contracts.gateway import Budget, Usage

Inputs = Literal["text", "argument", "both"]


class Study(StrictBody):
    filter: Filter = Filter()
    seed: int = Field(0, ge=0, lt=2**31)


class CohesionSettings(Study):
    column: Line = Field(description="One of your own columns, or `theme`, `funder` or `page`.")
    topics: list[Annotated[int, Field(ge=2, le=100)]] = Field([10, 20, 25, 30], max_length=8)


class Heatmap(BaseModel):
    """Pearson's r of each row against each label. Rows with the most creatives come first."""

    name: str
    keys: list[str]
    rows: list[str] = Field(description="An argument's text, or a topic's top words.")
    creatives: list[int]
    correlations: list[list[float]]
    strength: float = Field(description="Each label's highest r, averaged over the labels.")
    purity: float = Field(description="How often a row's commonest label is its creative's.")
    chance_purity: float = Field(description="The same, with the labels shuffled.")
    coverage: float = Field(description="The share of labelled creatives that are in any row.")


class Cohesion(Answer):
    column: str
    labels: list[str]
    creatives: int
    arguments: Heatmap
    baselines: list[Heatmap]


class StanceSettings(Study):
    column: Line
    method: Literal["head", "llm"] = "head"
    label_new_ads: bool = Field(False, description="Add the head's label to every result.")
    inputs: Inputs | None = Field(None, description="By default all three are scored.")
    llm_sample: int = Field(100, ge=1, le=5000, description="The most test creatives to ask about.")
    meanings: dict[Line, Line] = Field({}, description="What each label means, for the LLM.")
    budget: Budget = Budget()

    @model_validator(mode="after")
    def _only_a_head_labels_ads(self) -> Self:
        if self.label_new_ads and self.method == "llm":
            raise ValueError("only a head can label new ads, since mapping never calls an LLM")
        return self


class Score(BaseModel):
    inputs: Inputs
    accuracy: float
    accuracy_interval: tuple[float, float] = Field(description="Wilson's, at 95%.")
    macro_f1: float
    confusion: list[list[int]] = Field(description="A row a true label, a column a predicted one.")


class Stance(Answer):
    column: str
    method: str = Field(description="`head`, or the LLM's name.")
    labels: list[str]
    train: int
    validation: int
    test: int
    split: dict[str, list[str]] = Field(description="One ad of each creative in each part.")
    majority_accuracy: float = Field(description="Of always answering the commonest label.")
    scores: list[Score]
    labels_new_ads_from: Inputs | None = None
    llm_usage: Usage | None = None


class MapSettings(Study):
    points: int = Field(3000, ge=3, le=20_000, description="The most creatives to place.")


class Point(BaseModel):
    """A creative, with one of its ads. `x` and `y` run from 0 to 1."""

    x: float
    y: float
    ad_id: str
    ads: int
    text: str
    theme: str | None
    argument_id: str | None


class AdMap(Answer):
    creatives: int
    points: list[Point]
    arguments: dict[str, str] = Field(description="The text of each argument id in `points`.")


class EntitySettings(StrictBody):
    filter: Filter = Filter()
    by: Dimension = "age"
    groups: int = Field(6, ge=1, le=100)
    creatives: int = Field(20, ge=1, le=200, description="How many of each group the LLM reads.")
    top: int = Field(5, ge=1, le=50)
    budget: Budget = Budget()


class Entity(BaseModel):
    name: str
    creatives: int
    share: float = Field(description="Of the delivery of the creatives that were read.")


class GroupEntities(BaseModel):
    group: str
    creatives_read: int
    delivery_read: float = Field(description="Their share of the group's delivery.")
    entities: list[Entity]


class Entities(Answer):
    by: Dimension
    model: str
    groups: list[GroupEntities]
    llm_usage: Usage
