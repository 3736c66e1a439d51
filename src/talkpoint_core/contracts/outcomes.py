"""What a job that succeeded gives as its `result`."""

from pydantic import BaseModel, Field

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.gateway import Usage


class RejectedRow(BaseModel):
    row: int
    id: str | None
    reason: str


class ImportResult(BaseModel):
    """The five kinds of row add up to `rows`."""

    file: str
    rows: int = 0
    new: int = 0
    updated: int = 0
    duplicate: int = 0
    without_text: int = 0
    rejected: int = 0
    rejections: list[RejectedRow] = Field([], description="The first 10,000.")
    columns: dict[str, str] = Field({}, description="The column that was taken for each field.")
    warnings: list[str] = []


class Coverage(BaseModel):
    """The shares of ads with text, and of creatives, that are this near to an argument."""

    distance: float
    ads: float
    creatives: float


class Round(BaseModel):
    round: int
    new_arguments: int
    arguments: int
    coverage: list[Coverage]


class Merge(BaseModel):
    round: int
    theme: str | None
    kept_id: str
    kept: str
    merged_id: str
    merged: str
    similarity: float
    accepted: bool = Field(description="False where the LLM did not confirm the merge.")


class Failure(BaseModel):
    """A cluster, or a whole theme, that gave no argument."""

    round: int
    theme: str | None
    creatives: int
    reason: str


class DiscoveryResult(BaseModel):
    catalogue_version: int = 0
    arguments: int = 0
    writer: str = Field(description="`extractive`, or the LLM's name.")
    threshold: float
    seed: int
    rounds: list[Round] = []
    merges: list[Merge] = []
    failures: list[Failure] = []
    warnings: list[str] = []
    llm_usage: Usage | None = None
    corpus: str | None = Field(None, description="A digest of the ads that it ran on.")
    last_ad: int = Field(0, description="The cursor of the last of those ads.")
    held: list[Argument] = Field([], description="What waits for review, merges included.")


class DiscoveryEstimate(BaseModel):
    """What a discovery would spend if nothing were cached."""

    model: str | None
    arguments: int
    expected: Usage
    at_output_limit: Usage = Field(description="If each answer took all the tokens it may.")
    warnings: list[str] = []
