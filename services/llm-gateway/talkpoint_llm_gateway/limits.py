"""Limits on requests and tokens that hold for any 60 seconds, in memory or in Redis."""

import asyncio
from collections.abc import Awaitable, Callable

from limits import RateLimitItem, RateLimitItemPerMinute
from limits.aio.storage import Storage
from limits.aio.strategies import MovingWindowRateLimiter
from limits.errors import StorageError

from talkpoint_core.errors import LlmFailed, Unavailable

RECHECK_SECONDS = 0.1
LARGEST_UNIT = 100  # the window keeps an entry for each unit of tokens, and a call rounds up


class RateLimits:
    def __init__(self, storage: Storage, requests_per_minute: int, tokens_per_minute: int) -> None:
        self._window = MovingWindowRateLimiter(storage)
        self._unit = max(1, min(LARGEST_UNIT, tokens_per_minute // 1000))
        self._requests = RateLimitItemPerMinute(requests_per_minute, namespace="requests")
        self._tokens = RateLimitItemPerMinute(tokens_per_minute // self._unit, namespace="tokens")
        self._in_order = asyncio.Lock()

    async def acquire(self, tokens: int) -> None:
        """Wait until one request of this many tokens may go out."""
        if (units := -(-tokens // self._unit)) > self._tokens.amount:
            raise LlmFailed(
                f"One call may use {units * self._unit} tokens. "
                "Raise TALKPOINT_LLM_TOKENS_PER_MINUTE to that."
            )
        try:
            async with self._in_order:
                # Nothing is taken until both have room, so a call is counted when it goes out.
                await self._until(self._window.test, self._requests, 1)
                await self._until(self._window.hit, self._tokens, units)
                await self._until(self._window.hit, self._requests, 1)
        except StorageError:
            raise Unavailable("Redis failed, so the rate limit cannot be kept.") from None

    @staticmethod
    async def _until(ask: Callable[..., Awaitable[bool]], limit: RateLimitItem, cost: int) -> None:
        while not await ask(limit, cost=cost):  # noqa: ASYNC110 - other replicas cannot signal
            await asyncio.sleep(RECHECK_SECONDS)
