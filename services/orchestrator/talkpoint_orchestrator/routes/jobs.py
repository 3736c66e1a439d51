"""Jobs: starting, watching, cancelling and resuming them."""

import asyncio
import uuid
from typing import Annotated, Literal

from fastapi import APIRouter, File, Path, Query, UploadFile
from pydantic import BaseModel

from talkpoint_core.contracts import admin, api
from talkpoint_ingest import MAX_UPLOAD_BYTES
from talkpoint_orchestrator import uploads
from talkpoint_orchestrator.routes.context import InPath, Jobs, Rt
from talkpoint_orchestrator.store import jobs

router = APIRouter(prefix="/v1", tags=["jobs"])

JobId = Annotated[str, Path(pattern=r"^[\w-]{1,64}$")]


class ImportForm(BaseModel):
    file: UploadFile
    text_column: api.Line | None = None
    theme_column: api.Line | None = None
    id_column: api.Line | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    encoding: api.Line | None = None


@router.post("/projects/{project}/imports", status_code=202, max_body_size=MAX_UPLOAD_BYTES)
async def start_import(
    project: InPath, form: Annotated[ImportForm, File()], rt: Rt, engine: Jobs
) -> api.Job:
    """Store a file's ads, and map them if there is a catalogue."""
    job_id = uuid.uuid4().hex
    request = {
        "name": form.file.filename or "file",
        "options": form.model_dump(exclude={"file"}),
        "uploads": engine.uploads_id,
    }
    try:
        await asyncio.to_thread(uploads.save, form.file.file, rt.uploads / job_id)
        return await engine.submit(job_id, project, "import", request)
    except BaseException:
        (rt.uploads / job_id).unlink(missing_ok=True)
        raise


@router.post("/projects/{project}/discoveries", status_code=202)
async def start_discovery(
    project: InPath, engine: Jobs, body: api.DiscoverySettings | None = None
) -> api.Job:
    """Discover the arguments in the stored ads. The result goes live."""
    return await engine.start(project, "discovery", body or api.DiscoverySettings())


@router.get("/projects/{project}/jobs")
async def list_jobs(
    project: InPath, rt: Rt, limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> admin.JobList:
    """A project's latest jobs, newest first."""
    return admin.JobList(jobs=list(await rt.db.read(jobs.latest, project.id, limit)))


@router.get("/jobs/{job_id}")
async def get_job(job_id: JobId, rt: Rt) -> api.Job:
    """A job's status and progress, and at the end its result or error."""
    return await rt.db.read(jobs.get, job_id)


@router.post("/jobs/{job_id}/cancel")
async def cancel_job(job_id: JobId, engine: Jobs) -> api.Job:
    """Stop a job. A cancelled job has changed no ad and no catalogue."""
    return await engine.cancel(job_id)


@router.post("/jobs/{job_id}/resume", status_code=202)
async def resume_job(job_id: JobId, engine: Jobs, body: api.Resumption | None = None) -> api.Job:
    """Go on with a job that paused for want of credit, budget or a service."""
    return await engine.resume(job_id, body.budget if body else None)
