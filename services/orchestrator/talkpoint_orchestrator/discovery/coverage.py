"""Maps the corpus against the arguments so far, to see what is covered and what is left."""

from functools import partial

from talkpoint_core.contracts.api import Argument
from talkpoint_core.contracts.outcomes import Coverage
from talkpoint_orchestrator import matching, publishing
from talkpoint_orchestrator.discovery.plan import Plan
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Unit

DISTANCES = (0.3, 0.4, 0.5, 0.6)
NEAREST = matching.Search(top_k=1, min_similarity=-1)


async def measure(
    job: RunningJob, plan: Plan, arguments: list[Argument]
) -> tuple[list[Unit], list[Coverage]]:
    """Return the unassigned creatives, and the coverage at each distance."""
    units = list(plan.corpus.ads)
    found = await try_arguments(job, plan, arguments, units, NEAREST)
    nearest = {unit: hits[0].similarity for unit, hits in found.items() if hits}
    unassigned = [unit for unit in units if nearest.get(unit, -1) < plan.preset.threshold]
    # A calibrated argument has a threshold of its own, and a barred one keeps its ads from a rerun.
    if plan.calibrated or plan.barred:
        found = await try_arguments(job, plan, arguments + plan.barred, units, matching.Search())
        unassigned = [unit for unit in units if not found[unit]]
    ads = plan.corpus.count_ads(plan.corpus.ads)
    creatives = len({unit.creative_id for unit in plan.corpus.ads})
    coverage = []
    for distance in DISTANCES:
        covered = {unit for unit, similarity in nearest.items() if 1 - similarity < distance}
        coverage.append(
            Coverage(
                distance=distance,
                ads=plan.corpus.count_ads(covered) / ads,
                creatives=len({unit.creative_id for unit in covered}) / creatives,
            )
        )
    return unassigned, coverage


async def try_arguments(
    job: RunningJob,
    plan: Plan,
    arguments: list[Argument],
    units: list[Unit],
    settings: matching.Search,
) -> matching.Hits:
    """Map creatives as if these arguments, and no others, were live."""
    rt, project = job.rt, job.project
    live = await publishing.live(rt, project)
    as_live = [argument.model_copy(update={"status": "live"}) for argument in arguments]
    draft = await publishing.draft(rt, project, live, as_live, plan.preset.threshold)
    report = partial(job.report, "measuring coverage", 0)
    return await matching.try_out(rt, project, draft, units, settings, report)
