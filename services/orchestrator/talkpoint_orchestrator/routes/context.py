"""What routes are handed: the runtime, the job engine and the project in the path."""

from typing import Annotated, Any

import orjson
from fastapi import Depends, Path, Request, Response

from talkpoint_core.contracts.api import PROJECT_NAME
from talkpoint_orchestrator.jobs import JobEngine
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import projects

Name = Annotated[str, Path(alias="project", pattern=PROJECT_NAME)]


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def _engine(request: Request) -> JobEngine:
    engine: JobEngine = request.app.state.jobs
    return engine


async def _project(name: Name, request: Request) -> Project:
    return await (await _runtime(request)).db.read(projects.get, name)


Rt = Annotated[Runtime, Depends(_runtime)]
Jobs = Annotated[JobEngine, Depends(_engine)]
InPath = Annotated[Project, Depends(_project)]


def as_json(body: Any) -> Response:
    """Answer with a typed dictionary as it is, without validating each of its thousand parts."""
    return Response(orjson.dumps(body), media_type="application/json")
