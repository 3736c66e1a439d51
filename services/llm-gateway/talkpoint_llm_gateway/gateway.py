"""The path of one LLM request: cache, a call already in flight, budget, limits, retries."""

import asyncio
import hashlib
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import Any

import orjson
from prometheus_client import Counter, Gauge

from talkpoint_core.contracts.gateway import Run, Usage
from talkpoint_core.errors import Conflict, LlmFailed, OutOfFunds, Unavailable
from talkpoint_llm_gateway.budgets import reserve
from talkpoint_llm_gateway.completion import Completion, is_json
from talkpoint_llm_gateway.ledger import Ledger
from talkpoint_llm_gateway.limits import RateLimits
from talkpoint_llm_gateway.settings import GatewaySettings
from talkpoint_llm_gateway.tokens import estimate_tokens
from talkpoint_llm_gateway.upstream import TryAgain, Upstream

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
DRAIN_SECONDS = 10
GARBAGE_RETRIES = 2  # a proxy's page or half an answer is a fault of the line, not of the prompt

_CALLS = Counter("talkpoint_llm_calls", "Answers that were paid for.")
_FAILURES = Counter("talkpoint_llm_failures", "Tries that ended in a 429, a 5xx or silence.")
_HITS = Counter("talkpoint_llm_cache_hits", "Requests that needed no call of their own.")
_TOKENS = Counter("talkpoint_llm_tokens", "Tokens that were paid for.", ["kind"])
_USD = Counter("talkpoint_llm_cost_usd", "What they cost, if prices are set.")
_QUEUED = Gauge("talkpoint_llm_queue_requests", "Distinct requests that wait or are upstream.")

Keep = Callable[[Completion], bool]


class Gateway:
    def __init__(
        self, settings: GatewaySettings, upstream: Upstream, ledger: Ledger, limits: RateLimits
    ) -> None:
        self.settings = settings
        self._upstream = upstream
        self._ledger = ledger
        self._limits = limits
        self._slots = asyncio.Semaphore(settings.llm_concurrency)
        self._in_flight: dict[str, asyncio.Task[bytes]] = {}
        _QUEUED.set_function(lambda: len(self._in_flight))

    async def complete(self, request: dict[str, Any], run: Run, keep: Keep) -> bytes:
        """Return the answer's body. It is cached only if it has no fault and `keep` accepts it."""
        encoded = orjson.dumps(request, option=orjson.OPT_SORT_KEYS)
        key = hashlib.sha256(self.settings.llm_base_url.encode() + b" " + encoded).hexdigest()
        if run.tags:
            # One request can ask twice, and its second answer would outlive a deletion in between.
            if await self._ledger.has_ended(run.id):
                raise Conflict("This run was cancelled.")
            await self._ledger.tag(key, run.tags)
        while key in self._in_flight:
            with suppress(OutOfFunds):  # it may be the other run's budget that is spent
                return await self._count_hit(run, await asyncio.shield(self._in_flight[key]))

        async def answer() -> bytes:
            try:
                return await self._answer(key, request, estimate_tokens(encoded), run, keep)
            finally:
                del self._in_flight[key]

        # A task of its own: an answer that is paid for is cached even if its caller has left.
        task = self._in_flight[key] = asyncio.create_task(answer())
        return await asyncio.shield(task)

    async def drain(self) -> None:
        """Give calls whose callers have left some time to end, since they are paid for."""
        if self._in_flight:
            await asyncio.wait(list(self._in_flight.values()), timeout=DRAIN_SECONDS)

    async def _answer(
        self, key: str, request: dict[str, Any], prompt_tokens: int, run: Run, keep: Keep
    ) -> bytes:
        async with self._ledger.calling(key):
            if cached := await self._ledger.get(key):
                return await self._count_hit(run, cached)
            cap = request.get("max_completion_tokens") or request.get("max_tokens")
            worst = self._usage(prompt_tokens, cap or self.settings.output_tokens)
            async with self._slots, reserve(self._ledger, run, key, worst):
                body = await self._call(request, worst.prompt_tokens + worst.completion_tokens)
                used = self._usage(prompt_tokens, estimate_tokens(body))
                try:
                    completion = Completion.from_body(body)
                    if counts := completion.usage:
                        used = self._usage(counts.prompt_tokens, counts.completion_tokens)
                    if not completion.fault and keep(completion):
                        await _insist(partial(self._ledger.put, key, body, run.tags))
                finally:
                    await _insist(partial(self._ledger.add_usage, run.id, used))
                    _count(used)
        return body

    async def _count_hit(self, run: Run, body: bytes) -> bytes:
        _HITS.inc()
        await self._ledger.add_usage(run.id, Usage(cache_hits=1))
        return body

    async def _call(self, request: dict[str, Any], tokens: int) -> bytes:
        attempt = 0
        while True:
            await self._sit_out_pause()
            await self._limits.acquire(tokens)
            await self._sit_out_pause()
            try:
                body = await self._upstream.complete(request)
                if attempt >= min(GARBAGE_RETRIES, self.settings.llm_retries) or is_json(body):
                    return body
                raise TryAgain("its answer was not JSON")
            except TryAgain as failure:
                _FAILURES.inc()
                if attempt == self.settings.llm_retries or (
                    (failure.after or 0) > LONGEST_WAIT_SECONDS
                ):
                    raise LlmFailed(
                        f"The LLM server failed {attempt + 1} time(s) in a row ({failure}). "
                        "Check TALKPOINT_LLM_BASE_URL, or try later."
                    ) from None
                if failure.after is None:
                    await asyncio.sleep(FIRST_BACKOFF_SECONDS * 2**attempt * random.uniform(0.5, 1))
                else:
                    await self._ledger.pause(failure.after)
            attempt += 1

    async def _sit_out_pause(self) -> None:
        while (wait := await self._ledger.paused_for()) > 0:  # noqa: ASYNC110 - it can be extended
            await asyncio.sleep(wait)

    def _usage(self, prompt_tokens: int, completion_tokens: int) -> Usage:
        return Usage(
            calls=1,
            prompt_tokens=prompt_tokens,
            completion_tokens=completion_tokens,
            usd=self.settings.cost(prompt_tokens, completion_tokens),
        )


async def _insist(write: Callable[[], Awaitable[None]]) -> None:
    """What is paid for waits for a ledger that is away, so that it is not bought twice."""
    for _ in range(LONGEST_WAIT_SECONDS):
        with suppress(Unavailable):
            return await write()
        await asyncio.sleep(1)
    await write()


def _count(used: Usage) -> None:
    _CALLS.inc()
    _TOKENS.labels("prompt").inc(used.prompt_tokens)
    _TOKENS.labels("completion").inc(used.completion_tokens)
    _USD.inc(used.usd or 0)
