"""Keys, and deleting ads and projects."""

from typing import Annotated

from fastapi import APIRouter, Path, Request

from talkpoint_core.contracts import admin
from talkpoint_orchestrator.operations import deleting
from talkpoint_orchestrator.routes.context import InPath, Rt
from talkpoint_orchestrator.store import keys

router = APIRouter(prefix="/v1", tags=["administration"])


@router.post("/keys", status_code=201)
async def create_key(body: admin.NewKey, rt: Rt, request: Request) -> admin.CreatedKey:
    """Make a key. While there is one, every request needs a key, on loopback too."""
    key = await rt.db.write(keys.create, body)
    await request.app.state.keyring.refresh()
    return key


@router.get("/keys")
async def list_keys(rt: Rt) -> admin.Keys:
    """Every stored key, without its secret."""
    return admin.Keys(keys=list((await rt.db.read(keys.by_digest)).values()))


@router.delete("/keys/{key_id}")
async def revoke_key(
    key_id: Annotated[str, Path(pattern=r"^[\w-]{1,64}$")], rt: Rt, request: Request
) -> admin.Keys:
    """Revoke a key, and list the rest. Other replicas refuse it from their next heartbeat."""
    await rt.db.write(keys.revoke, key_id)
    await request.app.state.keyring.refresh()
    return await list_keys(rt)


@router.delete("/projects/{project}")
async def delete_project(project: InPath, rt: Rt, request: Request) -> admin.DeletedProject:
    """Delete a project with its ads, catalogue, jobs, keys, indexes and cached LLM answers."""
    deleted = await deleting.delete_project(rt, request.app.state.upkeep, project)
    await request.app.state.keyring.refresh()
    return deleted


@router.delete("/projects/{project}/ads/{ad_id:path}")
async def delete_ad(
    project: InPath, ad_id: Annotated[str, Path(pattern=r"^[^\x00]+$")], rt: Rt, request: Request
) -> admin.DeletedAd:
    """Delete an ad, and every copy and quote of a text that only it has. 409 while a job runs."""
    return await deleting.delete_ad(rt, request.app.state.upkeep, project, ad_id)
