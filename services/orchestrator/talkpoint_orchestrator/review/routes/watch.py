"""Proposals, the feed and webhooks."""

from fastapi import APIRouter

from talkpoint_core.contracts import api, review
from talkpoint_orchestrator.review import feed, watch, webhooks
from talkpoint_orchestrator.review.store import proposals
from talkpoint_orchestrator.routes.context import InPath, Jobs, Rt
from talkpoint_orchestrator.routes.parameters import Cursor, Limit, PathId

router = APIRouter(prefix="/v1/projects/{project}", tags=["watch"])


@router.post("/scans", status_code=202)
async def start_scan(
    project: InPath, engine: Jobs, body: review.ScanSettings | None = None
) -> api.Job:
    """Look for new arguments among the unmatched ads now. A server also does so by itself."""
    return await engine.start(project, "scan", body or review.ScanSettings())


@router.get("/proposals")
async def list_proposals(
    project: InPath,
    rt: Rt,
    status: review.ProposalStatus = "open",
    cursor: Cursor = "0",
    limit: Limit = 100,
) -> review.Proposals:
    """Arguments that the catalogue lacks, with their quotes, funders and first-seen date."""
    return await rt.db.read(proposals.page, project.id, status, int(cursor), limit)


@router.post("/proposals/{proposal_id}/accept")
async def accept_proposal(
    project: InPath, proposal_id: PathId, rt: Rt, body: review.ProposalAcceptance | None = None
) -> review.Edited:
    """Add a proposal to the catalogue, and map the stored ads to it."""
    return await watch.accept(rt, project, proposal_id, body or review.ProposalAcceptance())


@router.post("/proposals/{proposal_id}/dismiss")
async def dismiss_proposal(
    project: InPath, proposal_id: PathId, rt: Rt, body: api.Signed | None = None
) -> review.Proposal:
    """Turn a proposal down. It is not proposed again."""
    await rt.db.write(proposals.close, project.id, proposal_id, body or api.Signed())
    return await rt.db.read(proposals.get, project.id, proposal_id)


@router.get("/feed")
async def get_feed(
    project: InPath, rt: Rt, cursor: Cursor = "0", limit: Limit = 100
) -> review.Feed:
    """Matches that came and went, and new proposals, in order."""
    return await feed.read(rt, project, int(cursor), limit)


@router.get("/webhooks")
async def get_webhooks(project: InPath, rt: Rt) -> review.Webhooks:
    """How far each of the operator's targets has taken the feed."""
    return await webhooks.states(rt, project)
