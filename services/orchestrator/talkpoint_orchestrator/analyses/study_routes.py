"""The routes of the analyses that run as jobs. A fault in the settings is refused at once."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from talkpoint_core.contracts import api
from talkpoint_core.contracts import studies as contract
from talkpoint_core.errors import Conflict, NotFound
from talkpoint_insights import entities, samples
from talkpoint_orchestrator.analyses import labelling, snapshots
from talkpoint_orchestrator.discovery.asking import require_llm
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.results import NO_CATALOGUE
from talkpoint_orchestrator.routes.context import InPath, Jobs, Rt, as_json
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import jobs

router = APIRouter(prefix="/v1/projects/{project}/analyses", tags=["analyses"])


@router.post("/cohesion", status_code=202)
async def start_cohesion(
    project: InPath, body: contract.CohesionSettings, rt: Rt, engine: Jobs
) -> api.Job:
    """Correlate arguments with a label column, and LDA topics beside them."""
    await _check_labels(rt, project, body)
    return await engine.start(project, "cohesion", body)


@router.post("/stance", status_code=202)
async def start_stance(
    project: InPath, body: contract.StanceSettings, rt: Rt, engine: Jobs
) -> api.Job:
    """Learn a label column from text, argument or both, and score it on held-out creatives."""
    if body.method == "llm":
        await require_llm(rt)
    await _check_labels(rt, project, body)
    return await engine.start(project, "stance", body)


@router.delete("/stance")
async def stop_labelling(
    project: InPath, column: Annotated[api.Line, Query()], rt: Rt
) -> dict[str, str]:
    """Stop labelling ads by this column."""
    await labelling.stop(rt, project, column)
    return {"stopped": column}


@router.post("/map", status_code=202)
async def start_map(
    project: InPath, rt: Rt, engine: Jobs, body: contract.MapSettings | None = None
) -> api.Job:
    """Place the creatives on a plane, so that similar ones are near."""
    body = body or contract.MapSettings()
    snapshot = await snapshots.current(rt, project)
    await asyncio.to_thread(samples.creatives, snapshot, body.filter, 1, body.seed)
    return await engine.start(project, "map", body)


@router.post("/entities", status_code=202)
async def start_entities(
    project: InPath, rt: Rt, engine: Jobs, body: contract.EntitySettings | None = None
) -> api.Job:
    """Have the LLM name the entities in what each age band, gender or region saw most."""
    body = body or contract.EntitySettings()
    await require_llm(rt)
    await asyncio.to_thread(entities.to_read, await snapshots.current(rt, project), body)
    return await engine.start(project, "entities", body)


@router.get(
    "/{study}",
    response_model=contract.Cohesion | contract.Stance | contract.AdMap | contract.Entities,
)
async def get_latest(
    project: InPath, study: Literal["cohesion", "stance", "map", "entities"], rt: Rt
) -> Response:
    """The result of the latest job of this kind that succeeded."""
    if result := await rt.db.read(jobs.latest_result, project.id, study):
        return as_json(result)
    raise NotFound(f"'{project.name}' has no {study} result yet. POST to this path to start a job.")


async def _check_labels(
    rt: Runtime, project: Project, body: contract.CohesionSettings | contract.StanceSettings
) -> None:
    snapshot = await snapshots.current(rt, project)
    if not snapshot.arguments:
        raise Conflict(NO_CATALOGUE)
    if snapshot.pending.is_empty():  # or else the filter may yet choose more ads
        await asyncio.to_thread(samples.labelled, snapshot, body.filter, body.column, body.seed)
