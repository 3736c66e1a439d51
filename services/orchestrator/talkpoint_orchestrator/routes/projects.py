"""Projects and their arguments."""

from fastapi import APIRouter, Request

from talkpoint_core.contracts import api
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.operations.access import caller_of
from talkpoint_orchestrator.routes.context import InPath, Name, Rt
from talkpoint_orchestrator.store import matches, projects

router = APIRouter(prefix="/v1/projects", tags=["projects"])


@router.get("")
async def list_projects(request: Request, rt: Rt) -> api.ProjectList:
    """Every project that the key covers."""
    only = caller_of(request.scope).project
    every = [one for one in await rt.db.read(projects.every) if only in (None, one.name)]
    return api.ProjectList(projects=[await rt.db.read(projects.describe, p.name) for p in every])


@router.put("/{project}")
async def put_project(
    name: Name, rt: Rt, body: api.ProjectSettings | None = None
) -> api.ProjectInfo:
    """Create a project. Its preset can change until it has ads."""
    project = await rt.db.write(projects.put, name, body.preset if body else None)
    if project.catalogue_version:
        await publishing.follow_encoder(rt, name)
    return await rt.db.read(projects.describe, name)


@router.get("/{project}")
async def get_project(name: Name, rt: Rt) -> api.ProjectInfo:
    """A project's settings and counts."""
    return await rt.db.read(projects.describe, name)


@router.post("/{project}/arguments")
async def add_arguments(project: InPath, body: api.NewArguments, rt: Rt) -> api.AddedArguments:
    """Add arguments of your own. They are ready to map against when this answers."""
    catalogue, added = await publishing.add_arguments(rt, project.name, body)
    return api.AddedArguments(catalogue_version=catalogue.version, arguments=added)


@router.get("/{project}/arguments")
async def get_arguments(project: InPath, rt: Rt) -> api.Arguments:
    """The live catalogue, with the ads and creatives that push each argument."""
    return await rt.db.read(matches.count, await publishing.live(rt, project))
