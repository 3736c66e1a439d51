"""What the job engine needs of DBOS: durable steps, two queues, and a view of its workflows."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import NamedTuple, TypeVar

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, SetEnqueueOptions, SetWorkflowID, StepOptions
from dbos import error as dbos_error

from talkpoint_core.errors import Overloaded, Unavailable
from talkpoint_orchestrator.store.database import CONNECTIONS, empty_log
from talkpoint_orchestrator.store.jobs import StoredJob

T = TypeVar("T")
Runner = Callable[[str, bool], Awaitable[None]]  # a job's id, and whether it was handed over

# DBOS resumes a job only under the version that began it. Raise this when the order of a job's
# steps, or what one returns, changes: unfinished jobs then start again from their first step.
STEPS_VERSION = "1"
QUEUE = "jobs"
JOBS_AT_ONCE = 4
POLL_SECONDS = 0.2

_RETRIES: StepOptions = {
    "retries_allowed": True,
    "max_attempts": 16,  # about two minutes in all
    "interval_seconds": 0.5,
    "max_interval_seconds": 10,
    "should_retry": lambda error: isinstance(error, Unavailable | Overloaded),
}
_UNFINISHED = ("ENQUEUED", "PENDING")

_runners: list[Runner] = []  # DBOS gives a workflow nothing but its stored arguments

log = logging.getLogger(__name__)


class Workflow(NamedTuple):
    id: str
    ended: bool
    replica: str | None  # set while one is running it, or was when it died
    outdated: bool

    @property
    def job_id(self) -> str:
        return self.id.partition("-")[0]


def id_of(job: StoredJob) -> str:
    return f"{job.id}-{job.attempt}-{STEPS_VERSION}"


@asynccontextmanager
async def launched(url: str, replica: str, uploads: str, run: Runner) -> AsyncIterator[None]:
    """Work off the common queue, and that of the jobs whose upload lies in this folder."""
    config: DBOSConfig = {
        "name": "talkpoint",
        "system_database_url": url,
        "application_version": STEPS_VERSION,
        "executor_id": replica,
        "log_level": "ERROR",
    }
    if file := _file(url):
        _discard_if_damaged(file)
    else:
        config["sys_db_pool_size"] = CONNECTIONS
    _runners[:] = [run]
    DBOS(config=config)
    try:
        DBOS.listen_queues([QUEUE, uploads])
        DBOS.launch()
        await DBOS.register_queue_async(
            QUEUE,
            worker_concurrency=JOBS_AT_ONCE,
            partition_concurrency=1,
            polling_interval_sec=POLL_SECONDS,
        )
        if not file:
            await DBOS.register_queue_async(uploads, polling_interval_sec=POLL_SECONDS)
        yield
    finally:
        await asyncio.to_thread(DBOS.destroy)


async def step(name: str, work: Callable[[], Awaitable[T]]) -> T:
    async def run() -> T:  # DBOS awaits only what is declared async
        return await work()

    try:
        return await DBOS.run_step_async({**_RETRIES, "name": name}, run)
    except dbos_error.DBOSMaxStepRetriesExceeded as error:
        raise error.errors[-1] from None


async def enqueue(job: StoredJob) -> None:
    """DBOS ignores a workflow id that it knows, so this is safe to repeat."""
    with SetWorkflowID(id_of(job)), SetEnqueueOptions(queue_partition_key=job.project):
        await DBOS.enqueue_workflow_async(QUEUE, _workflow, job.id, False)


async def hand_over(job_id: str, uploads: str) -> str:
    """From inside a workflow, queue its job for the replicas that have this uploads folder."""
    with SetWorkflowID(workflow_id := f"{DBOS.workflow_id}-handed"):
        await DBOS.enqueue_workflow_async(uploads, _workflow, job_id, True)
    return workflow_id


async def has_ended(workflow_id: str) -> bool:
    status = await DBOS.get_workflow_status_async(workflow_id)
    return status is None or status.status not in _UNFINISHED


async def every() -> list[Workflow]:
    return [
        Workflow(
            one.workflow_id,
            ended=one.status not in _UNFINISHED,
            replica=one.executor_id if one.status == "PENDING" else None,
            outdated=one.app_version not in (None, STEPS_VERSION),
        )
        for one in await DBOS.list_workflows_async(load_input=False, load_output=False)
    ]


async def take_over(replicas: Iterable[str]) -> None:
    """Queue their workflows again. DBOS stops a replica that was only slow at its next step."""
    await DBOS.recover_workflows_async(list(replicas))


async def delete(workflows: Iterable[Workflow]) -> None:
    if ids := [workflow.id for workflow in workflows]:
        await DBOS.delete_workflows_async(ids)


async def purge(url: str) -> None:
    """Leave no copy of deleted steps' results, which quote ads, in a SQLite file."""
    if file := _file(url):
        await asyncio.to_thread(empty_log, file, rebuild=True)


def _file(url: str) -> Path | None:
    return Path(sa.make_url(url).database or "") if url.startswith("sqlite") else None


def _discard_if_damaged(file: Path) -> None:
    """The file holds only progress: without it, unfinished jobs start again."""
    try:
        with closing(sqlite3.connect(file)) as connection:
            if connection.execute("PRAGMA quick_check").fetchone() == ("ok",):
                return
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        pass
    log.warning("%s is damaged. Unfinished jobs start again from their first step.", file)
    for part in file.parent.glob(f"{file.name}*"):
        part.unlink()


@DBOS.workflow(name="job", max_recovery_attempts=20)
async def _workflow(job_id: str, handed_over: bool) -> None:
    await _runners[0](job_id, handed_over)
