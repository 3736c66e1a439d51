"""The gateway's settings."""

import os
from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from talkpoint_core.settings import Settings

OPENAI_URL = "https://api.openai.com/v1"


class GatewaySettings(Settings):
    redis_url: SecretStr | None = Field(
        None, description="A `redis://` URL, for replicas to share cache, limits and budgets."
    )
    llm_model: str | None = Field(
        None, description="The model that writes arguments. Without one, no LLM is called."
    )
    llm_base_url: str = Field(OPENAI_URL, description="Any OpenAI-compatible server.")
    llm_api_key: SecretStr | None = Field(
        None, description="Its key. For OpenAI's own URL, `OPENAI_API_KEY` serves too."
    )
    llm_temperature: NonNegativeFloat | None = Field(None, description="Sent only if it is set.")
    llm_reasoning_effort: str | None = Field(None, description="Sent only if it is set.")
    llm_token_field: Literal["max_tokens", "max_completion_tokens"] | None = Field(
        None, description="By default `max_completion_tokens` for OpenAI, else `max_tokens`."
    )
    llm_output_tokens: PositiveInt | None = Field(
        None, description="The cap on an answer. By default 4,000 for OpenAI, else 600."
    )
    llm_prompt_tokens: int = Field(
        2500, ge=800, description="Quoted ads are shortened until a prompt fits in this."
    )
    llm_requests_per_minute: PositiveInt = Field(
        500, description="The most calls in any 60 seconds."
    )
    llm_tokens_per_minute: PositiveInt = Field(
        200_000, description="The most tokens in any 60 seconds, counting answers at their cap."
    )
    llm_concurrency: PositiveInt = Field(
        4, description="How many calls a replica has upstream at once."
    )
    llm_timeout_seconds: PositiveFloat = Field(300, description="How long one try may take.")
    llm_retries: NonNegativeInt = Field(
        5, description="How often a 429, a 5xx or silence is tried again."
    )
    llm_usd_per_million_in: NonNegativeFloat | None = Field(
        None, description="The price of prompt tokens, for costs and budgets."
    )
    llm_usd_per_million_out: NonNegativeFloat | None = Field(
        None, description="The price of answer tokens, for costs and budgets."
    )

    @property
    def is_openai(self) -> bool:
        return self.llm_base_url.rstrip("/") == OPENAI_URL

    @property
    def upstream_key(self) -> str | None:
        """OPENAI_API_KEY goes to OpenAI's own URL and nowhere else."""
        if self.llm_api_key:
            return self.llm_api_key.get_secret_value()
        return os.environ.get("OPENAI_API_KEY") if self.is_openai else None

    @property
    def output_tokens(self) -> int:
        """OpenAI's models count their reasoning as output, so they need more room."""
        return self.llm_output_tokens or (4000 if self.is_openai else 600)

    @property
    def token_field(self) -> str:
        """Ollama reads only `max_tokens`, which OpenAI's reasoning models reject."""
        return self.llm_token_field or ("max_completion_tokens" if self.is_openai else "max_tokens")

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.llm_usd_per_million_in is None or self.llm_usd_per_million_out is None:
            return None
        prompt = prompt_tokens * self.llm_usd_per_million_in
        return (prompt + completion_tokens * self.llm_usd_per_million_out) / 1e6
