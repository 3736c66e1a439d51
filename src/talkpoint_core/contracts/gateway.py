"""What the LLM gateway takes and gives."""

from pydantic import BaseModel, Field, PositiveInt


class Writer(BaseModel):
    model: str | None = Field(description="Null when no LLM is configured.")
    concurrency: PositiveInt = 1


class Budget(BaseModel):
    """The most that one run may spend upstream. Cached answers are free."""

    model_config = {"extra": "forbid"}

    tokens: PositiveInt | None = None
    usd: float | None = Field(None, gt=0, allow_inf_nan=False)


class Run(BaseModel):
    """Whom a call is charged to, and whose text it holds."""

    id: str
    budget: Budget = Budget()
    tags: list[str] = []


class Usage(BaseModel):
    calls: int = 0
    cache_hits: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    usd: float | None = Field(None, description="Null until prices are configured.")


class WriteRequest(BaseModel):
    run: Run
    theme: str | None
    exemplars: list[str] = Field(min_length=1, max_length=20)
    outsiders: list[str] = Field([], max_length=20)
    summarise: bool


class Written(BaseModel):
    text: str
    summary: str | None


class CompareRequest(BaseModel):
    run: Run
    first: str
    second: str


class Compared(BaseModel):
    same: bool


class NameRequest(BaseModel):
    run: Run
    arguments: list[str] = Field(min_length=1, max_length=20)


class Named(BaseModel):
    name: str
