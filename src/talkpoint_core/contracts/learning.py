"""What the clusterer and the gateway take and give for calibration, judging and the dry run."""

from typing import NamedTuple

from pydantic import BaseModel, Field, NonNegativeInt

from talkpoint_core.contracts.gateway import CompareRequest, NameRequest, Run, Usage, WriteRequest
from talkpoint_core.vectors import Vectors

CLAIMS_PER_CALL = 10


class Example(NamedTuple):
    creative: NonNegativeInt
    argument: NonNegativeInt
    correct: bool


class FitRequest(BaseModel):
    creatives: list[Vectors] = Field(description="Each one's passages. The judged come first.")
    texts: list[str]
    background: Vectors = Field(description="Sentences on other subjects.")
    wordings: Vectors = Field(description="Each argument's text, embedded.")
    threshold: float
    examples: list[Example] = Field(min_length=1)
    target_precision: float | None


class Fit(BaseModel):
    """A vector and a threshold for each argument."""

    vectors: Vectors
    thresholds: list[float]


class Fits(BaseModel):
    fit: Fit
    folds: list[Fit] = Field(description="Fold f did not see creatives f, f + len(folds), ...")


class JudgeRequest(BaseModel):
    run: Run
    ad: str
    claims: list[str] = Field(min_length=1, max_length=CLAIMS_PER_CALL)


class Judged(BaseModel):
    pushes: list[bool]


class Questions(BaseModel):
    writes: list[WriteRequest] = []
    comparisons: list[CompareRequest] = []
    names: list[NameRequest] = []


class Price(BaseModel):
    expected: Usage
    at_output_limit: Usage
