"""Keeps the projects' snapshots in memory. A question always gets one that is up to date."""

import asyncio
import logging
from collections import defaultdict
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import sqlalchemy as sa
from cachetools import LRUCache
from sqlalchemy import Connection

from talkpoint_core.errors import NotFound, Unavailable
from talkpoint_insights.snapshot import Snapshot
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.analyses import reading
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import jobs, projects, tables
from talkpoint_orchestrator.store.database import Database

MEMORY = 2**30  # bytes for all projects; a larger project is kept alone
POLL_SECONDS = 1
LARGE_BACKLOG = 2000  # fewer changed ads are read when the next question comes
MOST_READ_AHEAD = 150_000  # ads; a larger project takes its memory only once someone asks

log = logging.getLogger(__name__)


@dataclass
class _Held:
    snapshots: LRUCache[int, Snapshot] = field(
        default_factory=lambda: LRUCache(MEMORY, lambda one: min(one.size + 1, MEMORY))
    )
    locks: defaultdict[int, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))


_held: WeakKeyDictionary[Database, _Held] = WeakKeyDictionary()


async def current(rt: Runtime, project: Project) -> Snapshot:
    held = _held.setdefault(rt.db, _Held())
    async with held.locks[project.id]:
        project = await rt.db.read(projects.get, project.name)
        catalogue = await publishing.live(rt, project)
        old = held.snapshots.get(project.id) or Snapshot.empty()
        new = held.snapshots[project.id] = await rt.db.read(reading.refresh, old, catalogue)
        return new


async def keep_warm(rt: Runtime) -> None:
    """Read large changes ahead of the next question, and forget deleted projects."""
    held = _held.setdefault(rt.db, _Held())
    before: dict[Project, int] = {}
    checked: dict[int, tuple[int, bool]] = {}
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            now = await rt.db.read(_revisions)
            importing = {j.project for j in await rt.db.read(jobs.active) if j.kind == "import"}
            for gone in held.snapshots.keys() - {project.id for project in now}:
                del held.snapshots[gone]
            for project, revision in now.items():
                # A stream of ads is not slowed for a project that nobody asks about. An import
                # is followed if there is a catalogue, since no discovery will give time after it.
                quiet = before.get(project) == revision
                soon = quiet or (project.catalogue_version and project.name in importing)
                room = held.snapshots.currsize < MEMORY / 2
                wanted = project.id in held.snapshots or (soon and room)
                if wanted and checked.get(project.id) != (revision, quiet):
                    checked[project.id] = revision, quiet
                    await _warm(rt, project, held.snapshots.get(project.id), quiet)
            before = now
        except (Unavailable, NotFound) as error:
            log.warning("The analyses will read their ads when asked: %s", error)


async def _warm(rt: Runtime, project: Project, old: Snapshot | None, quiet: bool) -> None:
    old = old or Snapshot.empty()
    backlog = await rt.db.read(reading.changed_since, project.id, old.revision)
    if len(old.ads) + backlog > MOST_READ_AHEAD:
        return
    if quiet and project.catalogue_version:  # during a remap, each read would be a whole one
        outdated = old.catalogue_version != project.catalogue_version
        backlog += len(old.ads if outdated else old.pending)
    if backlog >= LARGE_BACKLOG:
        await current(rt, project)


def _revisions(connection: Connection) -> dict[Project, int]:
    revisions = {row.id: row.revision for row in connection.execute(sa.select(tables.projects))}
    return {one: revisions.get(one.id, 0) for one in projects.every(connection)}
