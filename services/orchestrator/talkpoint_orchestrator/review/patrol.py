"""The round that background work makes of the projects."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection

from talkpoint_core.errors import TalkpointError, Unavailable
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import projects

LONGEST_REST_SECONDS = 30

log = logging.getLogger(__name__)


async def patrol(
    rt: Runtime,
    seconds: float,
    visit: Callable[[Project], Awaitable[None]],
    only: Collection[str] = (),
) -> None:
    """Visit each project, for ever. A visit that fails is made again in the next round."""
    took = 0.0
    while True:
        # Resting as long as the last round took leaves the database to the live path.
        await asyncio.sleep(max(seconds, min(took, LONGEST_REST_SECONDS)))
        start = time.monotonic()
        try:
            every = await rt.db.read(projects.every)
        except Unavailable as error:
            log.warning("Background work waits: %s", error)
            continue
        for project in (one for one in every if not only or one.name in only):
            try:
                await visit(project)
            except TalkpointError as error:
                log.warning("Background work on '%s' waits: %s", project.name, error)
        took = time.monotonic() - start
