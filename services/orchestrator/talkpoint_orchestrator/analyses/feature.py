"""What this package adds to the orchestrator."""

from functools import partial

from pydantic import BaseModel

from talkpoint_orchestrator.analyses import (
    labelling,
    routes,
    snapshots,
    stance,
    studies,
    study_routes,
)
from talkpoint_orchestrator.feature import Feature
from talkpoint_orchestrator.jobs import RunningJob, Work

_STUDIES: dict[str, Work] = {
    "cohesion": studies.measure_cohesion,
    "stance": stance.learn_stance,
    "map": studies.draw_map,
    "entities": studies.name_entities,
}


async def _in_one_step(work: Work, job: RunningJob) -> BaseModel:
    """After a restart a study begins again, and the gateway's cache has its LLM calls."""
    return await job.step(work)


FEATURE = Feature(
    routers=[routes.router, study_routes.router],
    jobs={kind: partial(_in_one_step, work) for kind, work in _STUDIES.items()},
    background=[snapshots.keep_warm, labelling.follow_other_replicas],
)
