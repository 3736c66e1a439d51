"""Maps the stored ads that the live catalogue has not seen: new ones, or all after a change."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from talkpoint_core.errors import NotFound, Unavailable
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.carrying import Difference
from talkpoint_orchestrator.records import BATCH, Catalogue, Project, batches
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import catalogues, creatives, matches, projects

RETRY_SECONDS = 2
MOST_STALE_INDEXES = 20  # how far back a turn looks, which matters only after a restart

Progress = Callable[[float], Awaitable[None]]

log = logging.getLogger(__name__)


async def catch_up(rt: Runtime, name: str, progress: Progress | None = None) -> Catalogue:
    """Return the live catalogue once every stored creative is mapped under it."""
    project = await rt.db.read(projects.get, name)
    async with rt.catching_up[project.id]:
        while True:
            if project.catalogue_version:
                with suppress(Unavailable):  # ads that are mapped already need no embedder
                    await publishing.follow_encoder(rt, name)
            project = await rt.db.read(projects.get, name)
            catalogue = await publishing.live(rt, project)
            if await _map_all(rt, project, catalogue, progress):
                return catalogue


async def keep_up(rt: Runtime) -> None:
    """Catch up on every project at the start, and then on each one that falls behind."""
    for project in await rt.db.read(projects.every):
        if rt.lasting or await _has_unmapped(rt, project):
            rt.behind.put_nowait(project.name)
    tidied: dict[int, int] = {}  # the version of each project that was live at its last turn
    while True:
        names = [await rt.behind.get()]
        names += [rt.behind.get_nowait() for _ in range(rt.behind.qsize())]
        for name in dict.fromkeys(names):
            try:
                catalogue = await catch_up(rt, name)
                await _tidy(rt, catalogue, tidied.get(catalogue.project_id, 0))
                tidied[catalogue.project_id] = catalogue.version
            except matching.PASSING_FAILURES as error:
                log.warning("Ads of '%s' wait to be mapped: %s", name, error)
                await asyncio.sleep(RETRY_SECONDS)
                rt.behind.put_nowait(name)
            except NotFound:
                log.info("'%s' was deleted", name)
            except Exception:  # one project must not hold up the others
                log.exception("Mapping the ads of '%s' crashed", name)


async def _has_unmapped(rt: Runtime, project: Project) -> bool:
    catalogue = await publishing.live(rt, project)
    return bool(catalogue.entries and await rt.db.read(matches.unmapped, catalogue))


async def _map_all(
    rt: Runtime, project: Project, catalogue: Catalogue, progress: Progress | None
) -> bool:
    """False if a newer version went live meanwhile."""
    units = await rt.db.read(matches.unmapped, catalogue) if catalogue.entries else []
    difference = await rt.db.read(Difference.find, catalogue) if units else None
    for number, batch in enumerate(batches(units)):
        if progress:
            await progress(number * BATCH / len(units))
        kept = await rt.db.read(difference.unaffected, batch) if difference else {}
        if kept:
            await rt.db.write(matches.save, catalogue, kept)
        if rest := [unit for unit in batch if unit not in kept]:
            await matching.match_stored(rt, project, catalogue, rest, {})
        if await rt.db.read(projects.get, project.name) != project:
            return False
    return True


async def _tidy(rt: Runtime, catalogue: Catalogue, tidied: int) -> None:
    """Remove what earlier versions left. The previous index stays for requests still on it."""
    if catalogue.version > 1:
        await rt.db.write(matches.drop_earlier, catalogue.project_id, catalogue.version)
        await rt.db.write(
            creatives.drop_other_passages, catalogue.project_id, catalogue.fingerprint
        )
    for version in range(max(1, tidied - 1), catalogue.version - 1)[-MOST_STALE_INDEXES:]:
        old = await rt.db.read(catalogues.load, catalogue.project_id, version)
        if old.entries and (not catalogue.entries or old.index_name != catalogue.index_name):
            await rt.mapper.drop(old.index_name)
