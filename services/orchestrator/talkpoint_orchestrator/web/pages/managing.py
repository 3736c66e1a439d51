"""The pages that bring ads in and watch jobs."""

from fastapi import Response

from talkpoint_core.errors import NotFound
from talkpoint_orchestrator.routes.jobs import JobId
from talkpoint_orchestrator.web.api import AsVisitor
from talkpoint_orchestrator.web.rendering import page_router
from talkpoint_orchestrator.web.visit import Visiting

router = page_router("/projects/{project}")


@router.get("/data")
async def data(visit: Visiting) -> Response:
    return await visit.show("data", jobs=(await visit.api.get("/jobs"))["jobs"])


@router.get("/jobs/{job_id}")
async def job(visit: Visiting, api: AsVisitor, job_id: JobId) -> Response:
    found = await api.get(f"/jobs/{job_id}")
    if found["project"] != visit.project["name"]:
        raise NotFound("The job belongs to another project.")
    return await visit.show("job", job=found, jobs=(await visit.api.get("/jobs"))["jobs"])
