"""Keeps each run within its budget, counting calls in flight at the most they can cost."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from talkpoint_core.contracts.gateway import Budget, Run, Usage
from talkpoint_core.errors import InvalidInput, OutOfFunds
from talkpoint_llm_gateway.ledger import Ledger

RECHECK_SECONDS = 0.2


@asynccontextmanager
async def reserve(ledger: Ledger, run: Run, key: str, worst: Usage) -> AsyncIterator[None]:
    """Hold `worst` while the call runs. Record what it really used before leaving."""
    if run.budget.usd is not None and worst.usd is None:
        raise InvalidInput(
            "A budget in dollars needs prices. "
            "Set TALKPOINT_LLM_USD_PER_MILLION_IN and TALKPOINT_LLM_USD_PER_MILLION_OUT."
        )
    try:
        while run.budget != Budget():
            # Holds first: a call that ends in between is counted twice, and never not at all.
            others = await ledger.hold(run.id, key, worst)
            used = await ledger.usage(run.id)
            if _fits(run.budget, [used, worst, *others]):
                break
            if not _fits(run.budget, [used, worst]):
                raise OutOfFunds("This run's LLM budget is spent. Resume it with a larger one.")
            await ledger.release(run.id, key)
            await asyncio.sleep(random.uniform(0, RECHECK_SECONDS))
        yield
    finally:
        await ledger.release(run.id, key)


def _fits(budget: Budget, uses: list[Usage]) -> bool:
    tokens = sum(use.prompt_tokens + use.completion_tokens for use in uses)
    usd = sum(use.usd or 0 for use in uses)
    return tokens <= (budget.tokens or tokens) and usd <= (budget.usd or usd)
