"""The parts of a chat completion that the gateway reads."""

from typing import Any, Self

import orjson
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from talkpoint_core.errors import BadAnswer


def is_json(text: bytes | str) -> bool:
    try:
        orjson.loads(text)
    except orjson.JSONDecodeError:
        return False
    return True


class Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[Any] | None = None


class Choice(BaseModel):
    message: Message
    finish_reason: str | None = None

    @property
    def fault(self) -> str | None:
        if self.message.refusal:
            return "The LLM refused to answer."
        if self.finish_reason == "content_filter":
            return "The LLM's content filter stopped the answer."
        if self.finish_reason == "length":
            return "The LLM's answer was cut off. Raise TALKPOINT_LLM_OUTPUT_TOKENS."
        if not (self.message.content or "").strip() and not self.message.tool_calls:
            return "The LLM's answer was empty."
        return None


class TokenCounts(BaseModel):
    prompt_tokens: NonNegativeInt = 0
    completion_tokens: NonNegativeInt = 0


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1)
    usage: TokenCounts | None = None

    @classmethod
    def from_body(cls, body: bytes) -> Self:
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            raise BadAnswer("The LLM server's answer was not a chat completion.") from None

    @property
    def fault(self) -> str | None:
        return next((choice.fault for choice in self.choices if choice.fault), None)

    @property
    def content(self) -> str:
        return self.choices[0].message.content or ""
