"""Keeps the background loops of a replica running."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager

from talkpoint_core.errors import TalkpointError

Loop = Callable[[], Awaitable[None]]

FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 30.0

log = logging.getLogger(__name__)


@asynccontextmanager
async def supervised(loops: Iterable[Loop]) -> AsyncIterator[None]:
    """Run each loop for the length of the block, and start it again whenever it fails."""
    tasks = [asyncio.create_task(_keep_running(loop)) for loop in loops]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _keep_running(loop: Loop) -> None:
    pause, clock = FIRST_PAUSE_SECONDS, asyncio.get_running_loop().time
    while True:
        began = clock()
        try:
            return await loop()
        except TalkpointError as error:
            log.warning("Background work will start again: %s", error)
            pause = FIRST_PAUSE_SECONDS
        except Exception:
            log.exception("Background work crashed, and will start again")
            at_once = clock() - began < LONGEST_PAUSE_SECONDS
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS) if at_once else FIRST_PAUSE_SECONDS
        await asyncio.sleep(pause)
