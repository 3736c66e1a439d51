"""Jobs as callers see them. DBOS keeps its own record of their steps."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import Job, JobStatus
from talkpoint_core.errors import Conflict, NotFound
from talkpoint_orchestrator.store.tables import catalogues, in_utc, jobs, projects

ACTIVE: tuple[JobStatus, ...] = ("queued", "running")

_WITH_PROJECT = sa.select(jobs, projects.c.name.label("project")).join(projects)


class StoredJob(Job):
    request: dict[str, Any]
    attempt: int


def create(
    connection: Connection, job_id: str, project_id: int, kind: str, request: dict[str, Any]
) -> StoredJob:
    connection.execute(
        jobs.insert().values(
            id=job_id,
            project_id=project_id,
            kind=kind,
            request=request,
            attempt=1,
            status="queued",
            cancellable=True,
            progress=0,
            stage="waiting",
            created_at=datetime.now(UTC),
        )
    )
    return get(connection, job_id)


def get(connection: Connection, job_id: str) -> StoredJob:
    if row := connection.execute(_WITH_PROJECT.where(jobs.c.id == job_id)).first():
        return _job(row)
    raise NotFound(f"There is no job '{job_id}'.")


def active(connection: Connection) -> list[StoredJob]:
    query = _WITH_PROJECT.where(jobs.c.status.in_(ACTIVE)).order_by(jobs.c.created_at)
    return [_job(row) for row in connection.execute(query)]


def latest(connection: Connection, project_id: int, limit: int) -> list[StoredJob]:
    query = _WITH_PROJECT.where(jobs.c.project_id == project_id).order_by(jobs.c.created_at.desc())
    return [_job(row) for row in connection.execute(query.limit(limit))]


def ids(connection: Connection, /, project_id: int, **where: str) -> list[str]:
    return list(connection.scalars(sa.select(jobs.c.id).filter_by(project_id=project_id, **where)))


def statuses(connection: Connection, job_ids: Collection[str]) -> dict[str, JobStatus]:
    query = sa.select(jobs.c.id, jobs.c.status).where(jobs.c.id.in_(job_ids))
    return {row.id: row.status for row in connection.execute(query)}


def update_attempt(connection: Connection, /, job: StoredJob, **values: Any) -> None:
    """Change an active job, unless another replica has started it again meanwhile."""
    same = jobs.update().filter_by(id=job.id, attempt=job.attempt)
    connection.execute(same.where(jobs.c.status.in_(ACTIVE)).values(**values))


def update(
    connection: Connection, /, job_id: str, when: Collection[JobStatus], **values: Any
) -> bool:
    """Change the job only if it has one of these statuses."""
    change = jobs.update().where(jobs.c.id == job_id, jobs.c.status.in_(when)).values(**values)
    return bool(connection.execute(change).rowcount)


def at_least(progress: float) -> sa.ColumnElement[float]:
    """A value for `update` that never moves a job's progress back."""
    return sa.case((jobs.c.progress > progress, jobs.c.progress), else_=progress)


def cancel(connection: Connection, job_id: str) -> StoredJob:
    stoppable = jobs.c.cancellable & jobs.c.status.in_([*ACTIVE, "paused", "awaiting_review"])
    connection.execute(
        jobs.update().where(jobs.c.id == job_id, stoppable).values(status="cancelled")
    )
    job = get(connection, job_id)
    if job.status != "cancelled":
        state = "is storing its result" if job.status in ACTIVE else f"has {job.status}"
        raise Conflict(f"The job {state}, so it is too late to cancel it.")
    return job


def published_version(connection: Connection, job_id: str) -> int | None:
    version: int | None = connection.scalar(
        sa.select(catalogues.c.version).filter_by(job_id=job_id)
    )
    return version


def latest_result(connection: Connection, project_id: int, kind: str) -> dict[str, Any] | None:
    query = sa.select(jobs.c.result).filter_by(project_id=project_id, kind=kind, status="succeeded")
    result: dict[str, Any] | None = connection.scalar(query.order_by(jobs.c.created_at.desc()))
    return result


def _job(row: sa.Row[Any]) -> StoredJob:
    return StoredJob.model_validate(in_utc(row))
