"""Long jobs: queued in order for each project, and resumed after a restart."""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection

from talkpoint_core.contracts.api import JobStatus
from talkpoint_core.contracts.gateway import Budget
from talkpoint_core.errors import (
    Conflict,
    NotFound,
    OutOfFunds,
    Overloaded,
    TalkpointError,
    Unavailable,
)
from talkpoint_core.logs import request_id
from talkpoint_orchestrator import uploads, workflows
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.settings import OrchestratorSettings
from talkpoint_orchestrator.store import idempotency, jobs, projects, replicas
from talkpoint_orchestrator.store.database import DatabaseDown
from talkpoint_orchestrator.store.jobs import ACTIVE, StoredJob

P = ParamSpec("P")
T = TypeVar("T")

ENQUEUE_SECONDS = 5
HOLDER_TAKEOVERS = 8  # an import waits this many takeover times for its upload's replica

log = logging.getLogger(__name__)


class Cancelled(Exception):
    """Ends a job that its caller cancelled."""


class AwaitingReview(Exception):
    """Ends a job with a result that a person has yet to accept."""

    def __init__(self, result: BaseModel) -> None:
        self.result = result


@dataclass(frozen=True)
class RunningJob:
    rt: Runtime
    id: str
    project: Project
    request: dict[str, Any]

    async def step(
        self,
        work: Callable[Concatenate["RunningJob", P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run idempotent work durably: after a restart, a finished step just gives its result."""
        return await workflows.step(work.__name__, lambda: work(self, *args, **kwargs))

    async def report(self, stage: str, progress: float, **values: Any) -> None:
        """Record progress. This is also where a cancelled job stops."""
        values |= {"status": "running", "stage": stage, "progress": jobs.at_least(progress)}
        if not await self.rt.db.write(jobs.update, self.id, ACTIVE, **values):
            raise Cancelled

    async def commit(self, stage: str, progress: float) -> None:
        """From here on the job changes stored data, and can no longer be cancelled."""
        await self.report(stage, progress, cancellable=False)


Work = Callable[[RunningJob], Awaitable[BaseModel]]


class JobEngine:
    running: ClassVar["JobEngine"]  # DBOS is one to a process

    def __init__(
        self, rt: Runtime, work: Mapping[str, Work], settings: OrchestratorSettings
    ) -> None:
        self.settings = settings
        self.uploads_id = uploads.folder_id(rt.uploads)
        self._rt = rt
        self._work = work
        self._executing: dict[asyncio.Task[Any], tuple[str, asyncio.Timeout]] = {}

    @asynccontextmanager
    async def launched(self, replica: str) -> AsyncIterator["JobEngine"]:
        """On leaving, jobs stop where they are, for another replica or the next start to resume."""
        JobEngine.running = self
        try:
            url = self.settings.sql_url("jobs")
            async with workflows.launched(url, replica, self.uploads_id, self._execute):
                yield self
        finally:
            for task in (tasks := list(self._executing)):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def start(self, project: Project, kind: str, settings: BaseModel) -> StoredJob:
        return await self.submit(uuid.uuid4().hex, project, kind, settings.model_dump(mode="json"))

    async def submit(
        self, job_id: str, project: Project, kind: str, request: dict[str, Any]
    ) -> StoredJob:
        claim = idempotency.current.get()

        def create(connection: Connection) -> StoredJob:
            if claim:
                idempotency.update(connection, claim, job_id=job_id)
            return jobs.create(connection, job_id, project.id, kind, request)

        return await self._enqueue(await self._rt.db.write(create))

    async def cancel(self, job_id: str) -> StoredJob:
        job = await self._rt.db.write(jobs.cancel, job_id)
        self.interrupt([job_id])
        (self._rt.uploads / job.id).unlink(missing_ok=True)
        return job

    async def resume(self, job_id: str, budget: Budget | None) -> StoredJob:
        """Run a paused job again. The gateway's cache makes its finished LLM calls free."""
        job = await self._rt.db.read(jobs.get, job_id)
        request = dict(job.request)
        if budget and "budget" in request:
            request["budget"] = budget.model_dump()
        values = {"status": "queued", "error": None, "request": request, "attempt": job.attempt + 1}
        if not await self._rt.db.write(jobs.update, job_id, ["paused"], **values):
            raise Conflict(f"Only a paused job can be resumed. This one's status is {job.status}.")
        return await self._enqueue(await self._rt.db.read(jobs.get, job_id))

    def executing(self) -> set[str]:
        return {job_id for job_id, _ in self._executing.values()}

    def interrupt(self, job_ids: Collection[str]) -> None:
        """Stop work on jobs that were cancelled or deleted, without waiting for their step."""
        for job_id, deadline in self._executing.values():
            if job_id in job_ids and not deadline.expired():
                deadline.reschedule(0)

    async def _enqueue(self, job: StoredJob) -> StoredJob:
        log.info("job queued", extra={"fields": {"job": job.id, "kind": job.kind}})
        with suppress(TimeoutError):  # the job is stored, so the next round of upkeep queues it
            async with asyncio.timeout(ENQUEUE_SECONDS):
                await workflows.enqueue(job)
        return job

    async def _execute(self, job_id: str, handed_over: bool) -> None:
        request_id.set(job_id)
        task = asyncio.current_task()
        assert task
        with suppress(TimeoutError, NotFound):  # it was interrupted, or its project deleted
            async with asyncio.timeout(None) as deadline:
                self._executing[task] = job_id, deadline
                try:
                    await self._run(await self._rt.db.read(jobs.get, job_id), handed_over)
                finally:
                    del self._executing[task]

    async def _run(self, stored: StoredJob, handed_over: bool) -> None:
        project = await self._rt.db.read(projects.get, stored.project)
        job = RunningJob(self._rt, stored.id, project, stored.request)
        try:
            await job.report("starting", 0)
            if "uploads" in job.request and not (handed_over or self._rt.db.is_sqlite):
                workflow_id = await workflows.hand_over(job.id, job.request["uploads"])
                return await job.step(self._wait_for_holder, workflow_id)
            result = (await self._work[stored.kind](job)).model_dump(mode="json")
        except Cancelled:
            await self._end(job.id, "cancelled")
        except AwaitingReview as held:
            await self._end(job.id, "awaiting_review", result=held.result.model_dump(mode="json"))
        except DatabaseDown:
            raise  # upkeep starts the job again when the database is back
        except TalkpointError as error:
            passing = isinstance(error, OutOfFunds | Unavailable | Overloaded | _HolderGone)
            await self._end(job.id, "paused" if passing else "failed", error=str(error))
        except Exception:
            log.exception("A job crashed")
            await self._end(job.id, "failed", error="The job crashed. The log has the cause.")
        else:
            await self._end(job.id, "succeeded", result=result, progress=1, stage="done")

    async def _wait_for_holder(self, job: RunningJob, workflow_id: str) -> None:
        """Keep the job's place in its project's order while a replica with the upload runs it."""
        seen = time.monotonic()
        while not await workflows.has_ended(workflow_id):
            if job.request["uploads"] in (await self._rt.db.read(replicas.every)).values():
                seen = time.monotonic()
            elif time.monotonic() - seen > HOLDER_TAKEOVERS * self.settings.takeover_seconds:
                raise _HolderGone(
                    "The replica that has the upload is gone. Start it again and resume the job, "
                    "or cancel the job and send the file again."
                )
            await asyncio.sleep(workflows.POLL_SECONDS)

    async def _end(self, job_id: str, status: JobStatus, **values: Any) -> None:
        await self._rt.db.write(jobs.update, job_id, ACTIVE, status=status, **values)
        log.info("job ended", extra={"fields": {"job": job_id, "status": status}})
        if status != "paused":
            (self._rt.uploads / job_id).unlink(missing_ok=True)


class _HolderGone(TalkpointError):
    """Unlike `Unavailable`, this is not retried."""
