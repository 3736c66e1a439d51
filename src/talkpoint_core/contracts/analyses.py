"""The questions that the analyses take, and their answers. One filter serves them all."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, field_validator, model_validator
from typing_extensions import TypedDict

from talkpoint_core.contracts.api import Line, Range, StoredAd, StrictBody

NONE = "(none)"  # stands for a missing funder, page, theme, currency or cell, in keys and filters
AGE_BANDS = ["13-24", "25-54", "55+"]

Period = Literal["day", "week", "month", "quarter", "year"]
Dimension = Literal["age", "gender", "region"]
Weight = Literal["impressions", "ads"]
Day = Annotated[date, Field(ge=date(1900, 1, 1), le=date(2999, 12, 31))]
AgeBand = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[0-9]{1,3}(-[0-9]{1,3}|\+)?$")
]
Cell = Annotated[str, StringConstraints(pattern=r"^[^\x00]+=[^\x00]*$")]
_SUBJECTS = r"argument|theme|funder|page|column:[^\x00]+"
Subject = Annotated[str, StringConstraints(pattern=rf"^({_SUBJECTS})$")]
Grouping = Annotated[
    str, StringConstraints(pattern=rf"^({_SUBJECTS}|day|week|month|quarter|year)$")
]


class Filter(StrictBody):
    """Values of one field are alternatives, and every field must hold.

    `theme` and `argument` choose what is counted. The others choose the base: the ads with text
    that shares are shares of. With `age`, `gender` or `region`, an ad weighs as much as the part
    of its delivery that went there.
    """

    since: Day | None = Field(None, description="Ads that started on this day or later.")
    until: Day | None = Field(None, description="Ads that started on this day or earlier.")
    funder: list[Line] = Field([], description="As the ads spell it.")
    page: list[Line] = Field([], description="A page's name.")
    theme: list[Line] = Field(
        [], description="The theme that an ad was given, or else its arguments'."
    )
    argument: list[Line] = Field([], description="Argument ids.")
    where: list[Cell] = Field([], description="Your own columns, each as `column=value`.")
    age: list[AgeBand] = Field([], description="Such as `25-54` or `55+` (`55` means `55+`).")
    gender: list[Line] = Field([], description="In any case, like `region`.")
    region: list[Line] = Field([], description="As the ads spell it, such as `Texas`.")
    only: list[Dimension] = Field(
        [], description="Keep the ads that went to the chosen age, gender or region and no other."
    )

    @field_validator(
        "funder", "page", "theme", "argument", "where", "age", "gender", "region", "only",
        mode="before",
    )  # fmt: skip
    @classmethod
    def _one_value_is_a_list(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _dates_are_in_order(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("`since` is later than `until`")
        return self


class AccountingQuery(Filter):
    by: list[Grouping] = Field(
        ["argument"],
        min_length=1,
        description="Up to three of argument, theme, funder, page, day, week, month, quarter, "
        "year and `column:NAME`.",
    )
    sort: Literal["ads", "impressions", "creatives", "funders", "key"] = "ads"
    limit: int = Field(100, ge=1, le=1000)
    cursor: str = Field("0", pattern=r"^[0-9]{1,9}$")


class AudienceQuery(Filter):
    by: Dimension = Field("age", description="The filter's own values, if any, are the groups.")
    weight: Weight | None = Field(None, description="Impressions, where most ads give them.")
    sort: Literal["share", "lift"] = "share"
    groups: int = Field(12, ge=1, le=100, description="How many of the largest groups.")
    top: int = Field(10, ge=1, le=100, description="How many arguments of each.")


class EventQuery(Filter):
    date: Day = Field(description="The first day of the window after.")
    days: int = Field(30, ge=1, le=3660, description="The length of each window.")
    by: Subject = "argument"
    top: int = Field(10, ge=1, le=500)


class TimelineQuery(Filter):
    period: Period | None = Field(None, description="By default, one that suits the dates' span.")
    by: Subject = "argument"
    top: int = Field(8, ge=1, le=50)


class AdQuery(Filter):
    sort: Literal["impressions", "newest", "oldest", "similarity"] = "impressions"
    distinct: bool = Field(False, description="List one ad for each creative.")
    limit: int = Field(50, ge=1, le=1000)
    cursor: str | None = Field(None, pattern=r"^-?[0-9]{1,18}_[0-9]{1,18}$")


class Answer(BaseModel):
    catalogue_version: int
    ads_pending: int = Field(description="In the base, but not mapped yet.")
    notes: list[str] = Field(description="What a reader must know to quote these figures.")


class Tally(BaseModel):
    """Under a delivery filter, spend and impressions are the part that went to that audience."""

    ads: int = 0
    weighted_ads: float = Field(0, description="Each ad counted by its part of delivery.")
    creatives: int = 0
    funders: int = 0
    impressions: Range | None = None
    spend: dict[str, Range] = Field({}, description="By currency.")
    ads_without_impressions: int = 0
    ads_without_spend: int = 0


class AccountingRow(Tally):
    keys: list[str] = Field(description="One for each `by`: an id, a value or a first day.")
    labels: list[str] = Field(description="The keys, with an argument's text for its id.")
    share: float = Field(description="Of the base's weighted ads.")
    small_sample: bool


class Accounting(Answer):
    by: list[str]
    base: Tally
    matched: Tally = Field(description="The ads that push any of the chosen arguments.")
    groups: int
    rows: list[AccountingRow]
    next_cursor: str | None


class Reach(Tally):
    argument_id: str
    text: str
    theme: str | None
    share: float = Field(description="Of what was delivered to the group.")
    corpus_share: float = Field(description="Of what was delivered to anyone.")
    lift: float
    small_sample: bool


class Audience(Tally):
    group: str
    small_sample: bool
    arguments: list[Reach]


class Audiences(Answer):
    by: Dimension
    weight: Weight
    ads_unknown: int = Field(description="Ads that do not say where they were delivered.")
    groups: list[Audience]


class Count(BaseModel):
    ads: int = 0
    weighted_ads: float = 0
    creatives: int = 0


class Window(Count):
    first_day: date
    last_day: date
    partial: bool = Field(description="The project's ads, or the filter, cover only part of it.")
    small_sample: bool


class Portion(Count):
    share: float | None = Field(None, description="Null where the window has no ads.")


class Shift(BaseModel):
    key: str
    label: str
    before: Portion
    after: Portion
    change: float | None
    p_value: float | None
    q_value: float | None = Field(description="The p-value, adjusted for the number of tests.")
    significant: bool
    small_sample: bool


class Event(Answer):
    date: date
    by: str
    before: Window
    after: Window
    top_before: list[Shift]
    top_after: list[Shift]
    shifts: list[Shift] = Field(description="The largest changes, the significant ones first.")


class Series(BaseModel):
    """Each list has one entry for each of the timeline's periods."""

    key: str
    label: str
    ads: list[int]
    shares: list[float | None]


class Timeline(Answer):
    period: Period
    by: str
    periods: list[Window]
    series: list[Series]


class ListedAd(StoredAd):
    delivery_share: float
    copies: int


class AdList(TypedDict):
    """`copies` counts the chosen ads that share an ad's creative."""

    total: int
    ads: list[ListedAd]
    next_cursor: str | None


class Value(BaseModel):
    value: str
    ads: int


class Facets(BaseModel):
    """What a project can be filtered by. Each list has the commonest values, most ads first."""

    ads: int
    first_day: date | None
    last_day: date | None
    funders: list[Value]
    pages: list[Value]
    themes: list[Value]
    ages: list[Value]
    genders: list[Value]
    regions: list[Value]
    columns: dict[str, list[Value]]
    label_columns: list[str] = Field(description="Those with few enough values to be labels.")
