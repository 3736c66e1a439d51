"""Changes that people make to the live catalogue. Each is one version."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument, Job, Signed
from talkpoint_core.contracts.outcomes import DiscoveryResult
from talkpoint_core.contracts.review import Acceptance, Edit, Edited, Rollback
from talkpoint_core.errors import Conflict, NotFound, Overloaded, Unavailable
from talkpoint_orchestrator import publishing
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.discovery.adoption import adopt, as_published
from talkpoint_orchestrator.editing import Desk
from talkpoint_orchestrator.records import Catalogue, Note, Project
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import catalogues, jobs, projects

REMAP_SECONDS = 10  # an answer waits this long for the stored ads; the rest follow behind it


async def edit(
    rt: Runtime,
    project: Project,
    edits: Callable[[list[Argument]], Sequence[Edit]],
    by: Signed,
    base_version: int | None,
) -> Edited:
    """`edits` is given the arguments as they are at that moment."""
    before: list[Argument] = []

    def change(arguments: list[Argument]) -> list[Argument]:
        before[:] = arguments
        return Desk(arguments).apply(edits(arguments))

    note = Note(by.reason or "Edited", by.author)
    after = await publishing.publish(rt, project.name, change, note, base_version=base_version)
    return await settle(rt, project, before, after)


async def roll_back(rt: Runtime, project: Project, body: Rollback) -> Edited:
    """Bring an earlier version back as a new one. Arguments added since then are withdrawn."""
    old = await rt.db.read(catalogues.load, project.id, body.version)
    restored = await publishing.draft(rt, project, old, old.every.values())
    reason = ": ".join(filter(None, [f"Rolled back to version {old.version}", body.reason]))
    while True:
        base = await publishing.live(rt, await rt.db.read(projects.get, project.name))
        publishing.check_is_live(base, body.base_version)
        note = Note(reason, body.author)
        if after := await publishing.commit(rt, project.name, base, restored, note):
            return await settle(rt, project, list(base.every.values()), after)


async def accept_discovery(rt: Runtime, project: Project, job_id: str, body: Acceptance) -> Job:
    job = await rt.db.read(jobs.get, job_id)
    if job.project != project.name or job.kind != "discovery":
        raise NotFound(f"'{project.name}' has no discovery '{job_id}'.")
    if job.status != "awaiting_review" or not job.result:
        raise Conflict(f"This discovery does not wait for review. Its status is {job.status}.")
    result = DiscoveryResult(**job.result)

    def finish(connection: Connection, catalogue: Catalogue) -> None:
        published = as_published(result, catalogue).model_dump(mode="json")
        values = {"status": "succeeded", "progress": 1, "stage": "done", "result": published}
        if not jobs.update(connection, job_id, ["awaiting_review"], **values):
            raise Conflict("This discovery was accepted or cancelled a moment ago.")

    note = Note(body.reason or "Discovery, reviewed", body.author, job_id)
    await settle(rt, project, [], await adopt(rt, project, result, note, body.edits, finish))
    return await rt.db.read(jobs.get, job_id)


async def settle(rt: Runtime, project: Project, before: list[Argument], after: Catalogue) -> Edited:
    """Give the stored ads time to be mapped, and say which arguments changed."""
    # The version is live either way, and the background loop maps whatever is left.
    with suppress(TimeoutError, Unavailable, Overloaded):
        async with asyncio.timeout(REMAP_SECONDS):
            await catch_up(rt, project.name)
    old = {argument.id: argument for argument in before}
    changed = [argument for argument in after.every.values() if argument != old.get(argument.id)]
    return Edited(catalogue_version=after.version, arguments=changed)
