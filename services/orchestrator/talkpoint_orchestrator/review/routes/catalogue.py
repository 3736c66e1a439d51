"""Editing the catalogue, and its history."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, File, Path, UploadFile

from talkpoint_core.contracts import api, review
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.editing import no_such_argument
from talkpoint_orchestrator.review import codebook, edits
from talkpoint_orchestrator.routes.context import InPath, Jobs, Rt
from talkpoint_orchestrator.routes.parameters import Cursor, Limit, PathId
from talkpoint_orchestrator.store import catalogues

router = APIRouter(prefix="/v1/projects/{project}", tags=["catalogue"])


class CodebookForm(api.Signed):
    file: UploadFile
    replace: bool = False
    base_version: review.VersionNumber | None = None


@router.post("/edits")
async def edit_catalogue(project: InPath, body: review.Edits, rt: Rt) -> review.Edited:
    """Approve, reject, reword, merge, split, move or add arguments, as one new version."""
    return await edits.edit(rt, project, lambda _: body.edits, body, body.base_version)


@router.post("/codebook", max_body_size=codebook.MAX_BYTES)
async def import_codebook(
    project: InPath, form: Annotated[CodebookForm, File()], rt: Rt
) -> review.Edited:
    """Add or update arguments from a CSV file: your own, or an exported `arguments.csv`."""
    book = await asyncio.to_thread(codebook.read, await form.file.read())
    by = api.Signed(author=form.author, reason=form.reason or "A codebook was imported")
    changes = partial(book.edits, replace=form.replace)
    return await edits.edit(rt, project, changes, by, form.base_version)


@router.get("/arguments/{argument_id}")
async def get_argument(project: InPath, argument_id: PathId, rt: Rt) -> review.TracedArgument:
    """Any argument that the catalogue ever had, and what became of it."""
    catalogue = await publishing.live(rt, project)
    if argument_id not in catalogue.every:
        raise no_such_argument(argument_id)
    argument = catalogue.every[argument_id]
    return review.TracedArgument(**dict(argument), current_id=catalogue.current_id(argument_id))


@router.get("/versions")
async def list_versions(
    project: InPath, rt: Rt, cursor: Cursor = "0", limit: Limit = 100
) -> review.Versions:
    """Who changed what, and why."""
    return await rt.db.read(catalogues.history, project.id, int(cursor), limit)


@router.get("/versions/{version}")
async def get_version(
    project: InPath, version: Annotated[int, Path(ge=0, lt=2**31)], rt: Rt
) -> review.Contents:
    """A version's arguments, live and retired."""
    catalogue = await rt.db.read(catalogues.load, project.id, version)
    arguments = list(catalogue.arguments.values())
    return review.Contents(
        catalogue_version=version, arguments=arguments, retired=catalogue.retired
    )


@router.post("/rollbacks")
async def roll_back(project: InPath, body: review.Rollback, rt: Rt) -> review.Edited:
    """Bring an earlier version back, as a new one."""
    return await edits.roll_back(rt, project, body)


@router.post("/discoveries/estimates", status_code=202)
async def start_estimate(
    project: InPath, engine: Jobs, body: api.DiscoverySettings | None = None
) -> api.Job:
    """A dry run of a discovery: the LLM calls, tokens and cost that it would take."""
    return await engine.start(project, "estimate", body or api.DiscoverySettings())


@router.post("/discoveries/{job_id}/accept")
async def accept_discovery(
    project: InPath, job_id: PathId, rt: Rt, body: review.Acceptance | None = None
) -> api.Job:
    """Make a discovery that waits for review live. To discard it, cancel its job."""
    return await edits.accept_discovery(rt, project, job_id, body or review.Acceptance())
