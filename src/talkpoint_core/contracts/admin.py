"""The public API's bodies for keys, jobs and deletion."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from talkpoint_core.contracts.api import PROJECT_NAME, Job, Line, StrictBody

Role = Literal["read", "write", "admin"]


class NewKey(StrictBody):
    role: Role = Field(description="Each role includes the ones before it.")
    project: str | None = Field(None, pattern=PROJECT_NAME, description="Null for every project.")
    name: Line = Field("", max_length=200, description="Whom or what the key is for.")


class Key(BaseModel):
    id: str
    role: Role
    project: str | None
    name: str
    created_at: datetime


class CreatedKey(Key):
    secret: str = Field(description="Shown this once. Only its hash is stored.")


class Keys(BaseModel):
    keys: list[Key]


class JobList(BaseModel):
    jobs: list[Job]


class DeletedAd(BaseModel):
    id: str
    creatives: int = Field(description="Its texts that no other ad has, which went with it.")
    arguments: list[str] = Field(description="The ids of arguments that quoted only this ad.")


class DeletedProject(BaseModel):
    name: str
    ads: int


class Tags(BaseModel):
    """Names the cached LLM answers that the gateway is to forget."""

    tags: list[Line]
    runs: list[Line] = Field([], description="Cancelled runs, whose open requests must end too.")
