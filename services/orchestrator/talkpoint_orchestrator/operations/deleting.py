"""Deletes an ad or a project everywhere. SQL goes last, so a failed try can be repeated."""

import asyncio
from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Connection

from talkpoint_core.contracts.admin import DeletedAd, DeletedProject, Tags
from talkpoint_core.contracts.api import Argument, Origin
from talkpoint_orchestrator import publishing, workflows
from talkpoint_orchestrator.operations.upkeep import Upkeep
from talkpoint_orchestrator.records import Note, Project
from talkpoint_orchestrator.redaction import Redaction
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import catalogues, deletion, jobs

STOP_SECONDS = 10


async def delete_ad(rt: Runtime, upkeep: Upkeep, project: Project, ad_id: str) -> DeletedAd:
    redaction = await rt.db.read(deletion.plan_ad, project.id, ad_id)
    await _forget(rt, project, [f"{project.name}/{id_}" for id_ in redaction.creatives])
    catalogue = await publishing.live(rt, project)
    before = list(catalogue.every.values())
    if _without(redaction, before) != before:
        note = Note("An ad was deleted")
        await publishing.publish(rt, project.name, lambda now: _without(redaction, now), note)
    if redaction.quotes:
        await _drop_indexes(rt, project)  # the live one is built again when it is missed
    await _drop_steps(upkeep, await rt.db.read(jobs.ids, project.id))
    deleted = await rt.db.write(deletion.delete_ad, project.id, ad_id)
    await _purge(rt, upkeep)
    withdrawn = [one.id for one in catalogue.arguments.values() if one.text in redaction.quotes]
    return DeletedAd(id=ad_id, creatives=len(deleted.creatives), arguments=withdrawn)


async def delete_project(rt: Runtime, upkeep: Upkeep, project: Project) -> DeletedProject:
    await rt.db.write(deletion.stop_jobs, project.id)
    await _drop_steps(upkeep, await rt.db.read(jobs.ids, project.id))
    await _forget(rt, project, [project.name])
    await _drop_indexes(rt, project)
    ads = await rt.db.write(deletion.delete_project, project.id)
    await _purge(rt, upkeep)
    return DeletedProject(name=project.name, ads=ads)


async def _drop_indexes(rt: Runtime, project: Project) -> None:
    for name in await rt.db.read(_index_names, project):
        await rt.mapper.drop(name)


def _index_names(connection: Connection, project: Project) -> set[str]:
    versions = range(1, project.catalogue_version + 1)
    every = (catalogues.load(connection, project.id, version) for version in versions)
    return {catalogue.index_name for catalogue in every if catalogue.entries}


def _without(redaction: Redaction, arguments: list[Argument]) -> list[Argument]:
    """An argument that is a sentence of the ad, and of no other, is withdrawn with it."""
    return [
        one.model_copy(update={"origin": Origin(**redaction.apply(one.origin.model_dump()))})
        for one in arguments
        if one.text not in redaction.quotes or one.status != "live"
    ]


async def _forget(rt: Runtime, project: Project, tags: list[str]) -> None:
    cancelled = await rt.db.read(jobs.ids, project.id, status="cancelled")
    await rt.gateway.replicas.call_each(
        "POST", "/v1/cache/deletions", Tags(tags=tags, runs=cancelled)
    )
    await rt.embedder.replicas.call_each("DELETE", "/v1/cache")


async def _drop_steps(upkeep: Upkeep, job_ids: Collection[str]) -> None:
    """Wait for these jobs to stop. Upkeep drops the steps of one that takes longer when it does."""
    with suppress(TimeoutError):
        async with asyncio.timeout(STOP_SECONDS):
            while not (await upkeep.settle_jobs()).isdisjoint(job_ids):  # noqa: ASYNC110
                await asyncio.sleep(workflows.POLL_SECONDS)


async def _purge(rt: Runtime, upkeep: Upkeep) -> None:
    rt.forget()
    await rt.db.purge()
    await workflows.purge(upkeep.jobs_url)
