"""The public API's bodies. Results are plain dictionaries, since they come by the thousand."""

from datetime import date, datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import BaseModel, Field, StringConstraints
from typing_extensions import TypedDict

from talkpoint_core.contracts.gateway import Budget
from talkpoint_core.presets import MAX_TOP_K, PresetName

MAX_BATCH = 1000
PROJECT_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"

Line = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00]*$")]
Status = Literal["matched", "unmatched", "pending", "no_text", "rejected"]
ArgumentText = Annotated[Line, Field(min_length=1, max_length=2000)]
ThemeName = Annotated[Line, Field(max_length=500)]
Judge = Literal["person", "model"]
JobStatus = Literal[
    "queued", "running", "paused", "awaiting_review", "succeeded", "failed", "cancelled"
]


class StrictBody(BaseModel, extra="forbid"):
    """A misspelt field is an error, not a setting that silently does nothing."""


class Signed(StrictBody):
    """Who makes a change, and why. Both go into the catalogue's history."""

    author: Line | None = Field(None, max_length=200)
    reason: Line | None = Field(None, max_length=2000)


class ProjectSettings(StrictBody):
    preset: PresetName | None = Field(None, description="A new project gets `default`.")


class ProjectInfo(BaseModel):
    name: str
    preset: PresetName
    catalogue_version: int = Field(description="0 until there is a catalogue.")
    ads: int
    creatives: int


class ProjectList(BaseModel):
    projects: list[ProjectInfo]


class AdBatch(StrictBody):
    ads: list[Any] = Field(
        max_length=MAX_BATCH,
        description="Records with `id` and `text`, or Ad Library records as they come.",
        examples=[[{"id": "a1", "text": "Wind farms bring good jobs to rural counties."}]],
    )


class MapBatch(AdBatch):
    top_k: int | None = Field(None, ge=1, le=MAX_TOP_K)
    min_similarity: float | None = Field(
        None, ge=-1, le=1, description="Replaces every threshold and guard but the theme."
    )


class Evidence(TypedDict):
    """`start` and `end` count Unicode code points in the creative."""

    creative_id: str
    text: str
    start: int
    end: int


class Match(TypedDict):
    argument_id: str
    text: str
    theme: str | None
    similarity: float
    evidence: Evidence
    judged_by: NotRequired[Judge]


class Label(TypedDict):
    value: str
    probability: float


class Result(TypedDict):
    id: str | None
    status: Status
    matches: list[Match]
    reason: NotRequired[str]
    labels: NotRequired[dict[str, Label]]


class Results(TypedDict):
    catalogue_version: int
    results: list[Result]


class Range(TypedDict):
    """A null bound is an open end."""

    lower_bound: float | None
    upper_bound: float | None


class StoredCreative(TypedDict):
    id: str
    text: str


class StoredAd(Result):
    text: str | None
    creatives: list[StoredCreative]
    theme: str | None
    inferred_theme: str | None
    funder: str | None
    page_name: str | None
    start_date: date | None
    end_date: date | None
    currency: str | None
    spend: Range | None
    impressions: Range | None
    demographics: list[dict[str, Any]] | None
    regions: list[dict[str, Any]] | None
    columns: dict[str, Any]
    catalogue_version: int


class AdPage(TypedDict):
    ads: list[StoredAd]
    next_cursor: str | None


class NewArgument(StrictBody):
    text: ArgumentText
    theme: ThemeName | None = None


class NewArguments(Signed):
    arguments: list[NewArgument] = Field(min_length=1, max_length=MAX_BATCH)


class Source(BaseModel):
    """A quote that an argument was written from."""

    ad_id: str
    creative_id: str
    text: str


class Origin(BaseModel):
    writer: Literal["llm", "extractive", "user"]
    model: str | None = None
    round: int | None = None
    summary: str | None = None
    sources: list[Source] = []
    corpus: str | None = Field(None, description="A digest of the ads that it was discovered in.")

    @property
    def creative_ids(self) -> list[str]:
        return [source.creative_id for source in self.sources]


class Argument(BaseModel):
    id: str
    text: str
    theme: str | None
    origin: Origin
    status: Literal["live", "rejected", "merged", "split", "withdrawn"] = "live"
    review: Literal["unreviewed", "approved", "edited"] = "unreviewed"
    successors: list[str] = Field([], description="What it was merged or split into.")


class CountedArgument(Argument):
    threshold: float
    calibrated: bool = False
    ads: int
    creatives: int


class AddedArguments(BaseModel):
    catalogue_version: int
    arguments: list[Argument]


class Arguments(BaseModel):
    catalogue_version: int
    threshold: float | None = None
    ads_with_text: int = 0
    ads_matched: int = 0
    ads_pending: int = Field(0, description="Not mapped yet, so in none of the counts.")
    arguments: list[CountedArgument] = []


class DiscoverySettings(StrictBody):
    """A field that is left out takes the preset's value."""

    rounds: int | None = Field(None, ge=1, le=20)
    threshold: float | None = Field(None, ge=0, le=1, description="The least cosine of a match.")
    merge_threshold: float | None = Field(None, ge=0, le=1)
    summarise: bool | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    budget: Budget = Budget()
    review: bool = Field(False, description="Wait for a person to accept the result.")


class Resumption(StrictBody):
    budget: Budget | None = Field(None, description="For the whole job, what is spent included.")


class Job(BaseModel):
    id: str
    kind: str
    project: str
    status: JobStatus
    progress: float
    stage: str
    result: dict[str, Any] | None
    error: str | None
    created_at: datetime
