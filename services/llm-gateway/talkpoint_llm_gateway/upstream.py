"""One call to an OpenAI-compatible server, and what each way of failing means."""

import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import openai

from talkpoint_core.errors import BadAnswer, LlmFailed, OutOfFunds
from talkpoint_llm_gateway.settings import GatewaySettings

_OUT_OF_CREDIT = {
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "organization_spend_limit_exceeded",
    "project_spend_limit_exceeded",
    "api_key_spend_limit_exceeded",
}
_ABOUT_THIS_PROMPT = {"content_filter", "context_length_exceeded", "exceed_context_size_error"}


class TryAgain(Exception):
    """A passing failure. `after` is how long the server asked us to wait, in seconds."""

    def __init__(self, cause: str, after: float | None = None) -> None:
        super().__init__(cause)
        self.after = after


class Upstream:
    def __init__(self, settings: GatewaySettings) -> None:
        self._client = openai.AsyncOpenAI(
            base_url=settings.llm_base_url,
            api_key=settings.upstream_key or "none",
            timeout=openai.Timeout(settings.llm_timeout_seconds, connect=5),
            max_retries=0,
        )

    async def complete(self, request: dict[str, Any]) -> bytes:
        """Send the request as it is, and return the body of the answer."""
        try:
            return await self._client.post("/chat/completions", body=request, cast_to=bytes)
        except openai.APIConnectionError as error:
            raise TryAgain(f"it did not answer: {error.message}") from error
        except openai.APIStatusError as error:
            raise _meaning(error) from None

    async def aclose(self) -> None:
        await self._client.close()


def _meaning(error: openai.APIStatusError) -> Exception:
    """The server's own message is left out, because it can quote the key or the ads."""
    status, codes = error.status_code, {str(error.code), str(error.type)}
    cause = f"HTTP {status}" + "".join(f" {code[:60]}" for code in sorted(codes - {"None"}))
    if status == 402 or codes & _OUT_OF_CREDIT:
        return OutOfFunds(f"The LLM account is out of credit ({cause}). Add credit, then resume.")
    if status in (408, 409, 429) or status >= 500:
        return TryAgain(cause, _retry_after(error.response.headers))
    if status == 413 or codes & _ABOUT_THIS_PROMPT:
        return BadAnswer(f"The LLM server turned this prompt down ({cause}).")
    if status in (401, 403):
        return LlmFailed(f"The LLM server refused the key ({cause}). Check TALKPOINT_LLM_API_KEY.")
    about = f" about '{str(error.param)[:60]}'" if error.param else ""
    return LlmFailed(
        f"The LLM server refused the request ({cause}{about}). "
        "Check TALKPOINT_LLM_MODEL and TALKPOINT_LLM_BASE_URL."
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
