"""Judging ads, measuring the error, and learning from both."""

from typing import Annotated

from fastapi import APIRouter, Query

from talkpoint_core.contracts import api, review
from talkpoint_orchestrator.discovery.asking import require_llm
from talkpoint_orchestrator.review import evaluation, judging, queue, sampling
from talkpoint_orchestrator.routes.context import InPath, Jobs, Rt
from talkpoint_orchestrator.routes.parameters import Cursor, Limit
from talkpoint_orchestrator.store import judgements

router = APIRouter(prefix="/v1/projects/{project}", tags=["judgements"])


@router.post("/judgements")
async def add_judgements(
    project: InPath, body: review.NewJudgements, rt: Rt
) -> review.StoredJudgements:
    """Say whether stored ads push arguments. The verdicts lie over their matches from now on."""
    return await judging.record(rt, project, body)


@router.get("/judgements")
async def list_judgements(
    project: InPath,
    rt: Rt,
    ad_id: Annotated[review.Id | None, Query()] = None,
    cursor: Cursor = "0",
    limit: Limit = 100,
) -> review.Judgements:
    """The judgements as they were given, of one ad or of all."""
    return await rt.db.read(judgements.page, project.id, ad_id, int(cursor), limit)


@router.get("/queue")
async def get_queue(
    project: InPath, rt: Rt, kind: review.QueueKind = "informative", limit: Limit = 20
) -> review.Queue:
    """What to judge next: the most informative pairs, or the rest of the latest sample."""
    return await queue.offer(rt, project, kind, limit)


@router.post("/samples")
async def draw_sample(
    project: InPath, rt: Rt, body: review.SampleSettings | None = None
) -> review.Sample:
    """Draw a sample to measure the error on. The queue then offers its ads."""
    return await sampling.draw(rt, project, body or review.SampleSettings())


@router.get("/evaluation")
async def get_evaluation(project: InPath, rt: Rt) -> review.Evaluation:
    """Precision, recall, corrected shares and the paper's table, or word that there are none."""
    return await evaluation.evaluate(rt, project)


@router.post("/calibrations", status_code=202)
async def start_calibration(
    project: InPath, engine: Jobs, body: review.CalibrationSettings | None = None
) -> api.Job:
    """Refit the arguments' vectors and thresholds. The fit goes live only if it is better."""
    return await engine.start(project, "calibration", body or review.CalibrationSettings())


@router.post("/judgings", status_code=202)
async def start_judging(
    project: InPath, rt: Rt, engine: Jobs, body: review.JudgingSettings | None = None
) -> api.Job:
    """Have the LLM judge what the queue offers. Its judgements are marked as a model's."""
    await require_llm(rt)
    return await engine.start(project, "judging", body or review.JudgingSettings())
