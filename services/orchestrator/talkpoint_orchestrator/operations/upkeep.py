"""What each replica does every second, so that no job depends on any one of them."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from prometheus_client import Gauge

from talkpoint_core.errors import Unavailable
from talkpoint_orchestrator import uploads, workflows
from talkpoint_orchestrator.jobs import JobEngine
from talkpoint_orchestrator.operations.keyring import Keyring
from talkpoint_orchestrator.operations.supervision import supervised
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import deletion, idempotency, jobs, projects, replicas
from talkpoint_orchestrator.store.jobs import ACTIVE, StoredJob

BEAT_SECONDS = 1
EXPIRY_SECONDS = 60
STARTS_BEFORE_A_PAUSE = 5

_JOBS = Gauge("talkpoint_jobs", "Unfinished jobs, of all replicas.", ["status"])

log = logging.getLogger(__name__)


class Upkeep:
    def __init__(self, rt: Runtime, engine: JobEngine, keyring: Keyring) -> None:
        self._rt = rt
        self._engine = engine
        self._keyring = keyring
        # DBOS resumes its own id's jobs at launch, which suits the one process on SQLite.
        self._id = "local" if rt.db.is_sqlite else uuid.uuid4().hex
        self._peers = {self._id}
        self._deletions = 0
        self.jobs_url = engine.settings.sql_url("jobs")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Join the replicas and run jobs. On leaving, the others take over at once."""
        shared = not self._rt.db.is_sqlite
        await self._keyring.refresh()
        if shared:
            await self._rt.db.write(replicas.beat, self._id, self._engine.uploads_id)
        loops = [self._look_after_jobs, self._expire, *([self._beat] if shared else [])]
        try:
            async with self._engine.launched(self._id), supervised(loops):
                yield
        finally:
            with suppress(Unavailable):
                await self._rt.db.write(replicas.leave, self._id)

    async def settle_jobs(self) -> set[str]:
        """Bring DBOS in line with the table of jobs. Return the jobs that DBOS still has."""
        # In this order, a job that ends meanwhile is never taken for one that is stuck.
        executing, files = self._engine.executing(), uploads.stored(self._rt.uploads)
        flows = {flow.id: flow for flow in await workflows.every()}
        alive = {self._id, *await self._rt.db.read(replicas.every)}
        active = {job.id: job for job in await self._rt.db.read(jobs.active)}
        for status in ACTIVE:
            _JOBS.labels(status).set(sum(job.status == status for job in active.values()))
        self._engine.interrupt(executing - active.keys())

        def is_left_over(flow: workflows.Workflow) -> bool:
            if flow.replica:
                orphaned = flow.replica not in alive - {self._id}
                return flow.outdated and orphaned
            return flow.job_id not in active

        left_over = set(filter(is_left_over, flows.values()))
        await workflows.delete(left_over)  # with their steps' results, which quote ads
        if dead := {flow.replica for flow in flows.values() if flow.replica} - alive:
            log.warning("Taking over the jobs of %d replica(s)", len(dead))
            await workflows.take_over(dead)
        for job in active.values():
            if (flow := flows.get(workflows.id_of(job))) is None:
                await workflows.enqueue(job)
            elif flow.ended:
                await self._start_again(job)
        if files:
            statuses = await self._rt.db.read(jobs.statuses, [path.name for path in files])
            wanted = {id_ for id_, status in statuses.items() if status in (*ACTIVE, "paused")}
            uploads.sweep(files, wanted, statuses.keys() - wanted)
        return {flow.job_id for flow in flows.values() if flow not in left_over}

    async def _start_again(self, job: StoredJob) -> None:
        """The job's workflow ended and could not record how."""
        values: dict[str, object] = {"attempt": job.attempt + 1}
        if job.attempt % STARTS_BEFORE_A_PAUSE == 0:
            error = "The job was cut short again and again. Check the database, then resume it."
            values = {"status": "paused", "error": error}
        await self._rt.db.write(jobs.update_attempt, job, **values)

    async def _look_after_jobs(self) -> None:
        while True:
            await self.settle_jobs()
            await asyncio.sleep(BEAT_SECONDS)

    async def _expire(self) -> None:
        while True:
            await self._rt.db.write(idempotency.drop_expired)
            await asyncio.sleep(EXPIRY_SECONDS)

    async def _beat(self) -> None:
        db, silence = self._rt.db, self._engine.settings.takeover_seconds
        steady_since = time.monotonic()
        while True:
            await db.write(replicas.beat, self._id, self._engine.uploads_id)
            # After an outage of the database every replica looks dead, so each gets time to beat.
            if time.monotonic() - steady_since > silence:
                await db.write(replicas.drop_silent, silence)
            await self._hear_of_others()
            await asyncio.sleep(min(BEAT_SECONDS, silence / 4))

    async def _hear_of_others(self) -> None:
        rt = self._rt
        await self._keyring.refresh()
        if (deletions := await rt.db.read(deletion.count)) != self._deletions:
            self._deletions = deletions
            rt.forget()
        peers = set(await rt.db.read(replicas.every))
        if self._peers - peers:  # only the one that left knew which of its ads wait to be mapped
            for project in await rt.db.read(projects.every):
                rt.behind.put_nowait(project.name)
        self._peers = peers
