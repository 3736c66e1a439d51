"""The public API's bodies for edits, judgements, the measured error, proposals and the feed."""

from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from talkpoint_core.contracts.api import (
    MAX_BATCH,
    Argument,
    ArgumentText,
    Judge,
    Line,
    NewArgument,
    Signed,
    Source,
    StrictBody,
    ThemeName,
)
from talkpoint_core.contracts.gateway import Budget, Usage

MAX_JUDGEMENTS = 20_000
ARGUMENT_ID = r"^[A-Za-z0-9][A-Za-z0-9._:-]{0,99}$"

Id = Annotated[str, Field(min_length=1, max_length=2000, pattern=r"^[^\x00]*$")]
VersionNumber = Annotated[int, Field(ge=0, lt=2**31)]
SampleKind = Literal["random", "quartiles"]
QueueKind = Literal["informative", "random", "quartiles"]
ProposalStatus = Literal["open", "accepted", "dismissed", "lapsed"]


class Verdict(StrictBody):
    """A merge is named by the id of the argument that was merged away."""

    op: Literal["approve", "reject", "approve_merge", "reject_merge"]
    argument_id: Id


class Reword(StrictBody):
    op: Literal["reword"]
    argument_id: Id
    text: ArgumentText


class Move(StrictBody):
    op: Literal["move"]
    argument_id: Id
    theme: ThemeName | None


class MergeInto(StrictBody):
    op: Literal["merge"]
    argument_id: Id
    into: Id


class Split(StrictBody):
    op: Literal["split"]
    argument_id: Id
    texts: list[ArgumentText] = Field(min_length=2, max_length=20)


class Add(NewArgument):
    op: Literal["add"]
    id: str | None = Field(None, pattern=ARGUMENT_ID, description="A code of your own.")


Edit = Annotated[Verdict | Reword | Move | MergeInto | Split | Add, Field(discriminator="op")]


class Edits(Signed):
    """Applied in order, as one version: all of them or none."""

    base_version: VersionNumber = Field(description="The version that you saw. 409 if not live.")
    edits: list[Edit] = Field(min_length=1, max_length=MAX_BATCH)


class Rollback(Signed):
    base_version: VersionNumber
    version: VersionNumber = Field(ge=1, description="The version to bring back.")


class Acceptance(Signed):
    edits: list[Edit] = Field([], max_length=MAX_BATCH, description="Applied before it goes live.")


class Edited(BaseModel):
    catalogue_version: int
    arguments: list[Argument] = Field(description="Those that changed, as they are now.")


class Version(BaseModel):
    version: int
    author: str | None = Field(description="Null where no name was given.")
    reason: str
    changes: list[str]
    job_id: str | None
    created_at: datetime


class Versions(BaseModel):
    versions: list[Version] = Field(description="Newest first.")
    next_cursor: str | None


class Contents(BaseModel):
    catalogue_version: int
    arguments: list[Argument]
    retired: list[Argument]


class TracedArgument(Argument):
    current_id: str | None = Field(description="The live argument that this id stands for.")


class NewJudgement(StrictBody):
    ad_id: Id
    argument_id: Id
    correct: bool = Field(description="Whether the ad pushes the argument, matched or not.")


class Labels(StrictBody):
    """The ad pushes these arguments, and no other that it could be matched to."""

    ad_id: Id
    argument_ids: list[Id] = Field(max_length=100)


class NewJudgements(StrictBody):
    judgements: list[NewJudgement] = Field([], max_length=MAX_JUDGEMENTS)
    labels: list[Labels] = Field([], max_length=MAX_BATCH)
    judge: Judge = "person"
    author: Line | None = Field(None, max_length=200)


class StoredJudgements(BaseModel):
    stored: int
    ads_without_text: list[str] = Field([], description="Their judgements were not stored.")


class Judgement(BaseModel):
    ad_id: str
    argument_id: str
    correct: bool
    judge: Judge
    author: str | None
    created_at: datetime


class Judgements(BaseModel):
    judgements: list[Judgement]
    next_cursor: str | None


class Candidate(BaseModel):
    argument_id: str
    text: str
    theme: str | None
    similarity: float
    threshold: float
    evidence: str


class Question(BaseModel):
    """An ad, and the arguments to judge it on, nearest first."""

    ad_id: str
    text: str
    theme: str | None
    arguments: list[Candidate]


class Queue(BaseModel):
    catalogue_version: int
    kind: QueueKind
    remaining: int | None = Field(description="Of a sample's ads, these included.")
    questions: list[Question]


class SampleSettings(StrictBody):
    kind: SampleKind = "random"
    size: int = Field(200, ge=1, le=5000, description="Of a random sample.")
    seed: int = Field(0, ge=0, lt=2**31)


class Sample(BaseModel):
    id: int
    kind: SampleKind
    catalogue_version: int
    seed: int
    size: int
    ads: int = Field(description="The ads with text that it was drawn from.")
    coverage: float = Field(description="The share of them that the mapper matched.")
    created_at: datetime


class Interval(BaseModel):
    """An estimate with its 95% interval."""

    estimate: float
    low: float
    high: float


class QuartileRow(BaseModel):
    up_to_quartile: int
    judged: int
    accuracy: Interval | None


class QuartileTable(BaseModel):
    sample: Sample
    rows: list[QuartileRow]


class ArgumentError(BaseModel):
    argument_id: str
    text: str
    mapped_share: float = Field(description="Of ads, by the mapper alone.")
    share: Interval = Field(description="Of ads, corrected for the mapper's errors.")
    precision: Interval | None
    recall: Interval | None


class Rates(BaseModel):
    """Over ads, so a text counts as often as it ran."""

    sample: Sample
    judged: int = Field(description="The distinct texts that the figures rest on.")
    ads_since: int = Field(description="Stored after the draw, so not described.")
    precision: Interval | None
    recall: Interval | None
    arguments: list[ArgumentError]
    unmeasured: list[str] = Field(description="Arguments that the sample was not judged on.")


class Figures(BaseModel):
    random: Rates | None
    quartiles: QuartileTable | None


class Evaluation(BaseModel):
    catalogue_version: int
    measured: bool
    summary: str
    person: Figures | None = None
    model: Figures | None = Field(None, description="Model-labelled: no person checked these.")
    agreement: Interval | None = Field(None, description="Of the model with people.")


class CalibrationSettings(Signed):
    target_precision: float | None = Field(None, gt=0, lt=1, description="Else the best F1.")


class Scores(BaseModel):
    precision: float
    recall: float
    f1: float


class HeldOut(BaseModel):
    """Each judgement is scored by a fit that did not see its creative."""

    judgements: int
    before: Scores
    after: Scores


class CalibrationResult(BaseModel):
    outcome: Literal["adopted", "not_better", "too_few"]
    adopted: bool
    message: str
    catalogue_version: int
    target_precision: float | None
    person: HeldOut | None = None
    model: HeldOut | None = Field(None, description="Model-labelled.")
    fitted: list[str] = []
    too_few: list[str] = Field([], description="Arguments that were left as they are.")


class JudgingSettings(StrictBody):
    kind: QueueKind = "informative"
    limit: int = Field(100, ge=1, le=5000, description="The most ads to judge.")
    budget: Budget = Budget()


class JudgingResult(BaseModel):
    model: str
    ads: int
    judgements: int
    failures: list[str]
    llm_usage: Usage


class ScanSettings(StrictBody):
    min_creatives: int = Field(4, ge=3, le=10_000, description="That must agree.")
    use_llm: bool = Field(False, description="Have the LLM word the proposals.")
    budget: Budget = Budget()


class ScanResult(BaseModel):
    unmatched: int = Field(description="Creatives of ads that push no argument.")
    recent: int = Field(description="Creatives that are new since the last discovery.")
    opened: list[str]
    warnings: list[str] = []
    llm_usage: Usage | None = None


class Funder(BaseModel):
    name: str
    ads: int


class Proposal(BaseModel):
    id: str
    status: ProposalStatus
    text: str
    theme: str | None
    writer: str
    creatives: int
    ads: int
    quotes: list[Source]
    funders: list[Funder] = Field(description="The ten with the most ads.")
    first_seen: date = Field(description="Its ads' first start date, or else the day proposed.")
    argument_id: str | None
    author: str | None = Field(description="Who accepted or dismissed it.")
    reason: str | None
    created_at: datetime


class Proposals(BaseModel):
    proposals: list[Proposal]
    next_cursor: str | None = None


class ProposalAcceptance(Signed):
    text: ArgumentText | None = Field(None, description="In place of the proposed wording.")
    theme: ThemeName | None = None


class Event(BaseModel):
    id: str
    type: Literal["match.added", "match.removed", "proposal.opened"]
    timestamp: datetime
    project: str
    cursor: str
    data: dict[str, Any]


class Feed(BaseModel):
    events: list[Event]
    next_cursor: str = Field(description="Never null: ask again with it for what comes later.")


class WebhookState(BaseModel):
    target: int = Field(description="Its place in the operator's list, from 1.")
    cursor: str = Field(description="Of the last event that it took.")
    failures: NonNegativeInt = Field(description="In a row.")
    error: str | None


class Webhooks(BaseModel):
    webhooks: list[WebhookState]
