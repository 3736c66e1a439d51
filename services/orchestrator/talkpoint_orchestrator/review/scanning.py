"""The scan: one round of discovery on the unmatched and the recent ads, which gives proposals.

Recent ads count even if they are matched, because the ads of a new argument often pass the
threshold of an old one on the same subject.
"""

import math
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument, DiscoverySettings
from talkpoint_core.contracts.gateway import Writer
from talkpoint_core.contracts.mapper import Hit
from talkpoint_core.contracts.review import ScanResult, ScanSettings
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.discovery.asking import require_llm
from talkpoint_orchestrator.discovery.coverage import try_arguments
from talkpoint_orchestrator.discovery.merging import merge
from talkpoint_orchestrator.discovery.plan import Plan, make_plan
from talkpoint_orchestrator.discovery.themes import find_themes
from talkpoint_orchestrator.discovery.writing import propose, split_by_theme
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Catalogue, Unit
from talkpoint_orchestrator.review import judging
from talkpoint_orchestrator.review.store import proposals
from talkpoint_orchestrator.store import creatives, jobs, matches

MOST_RECENT, MOST_EARLIER = 2000, 2000  # creatives that one scan compares
# Standard errors by which the recent ads must make a point more often than the earlier ones.
# `benchmarks/replay.py` measures it.
SURGE = 1.3

Takers = dict[Unit, Hit]


@dataclass(frozen=True)
class _Ads:
    unmatched: set[Unit]
    recent: set[Unit]
    earlier: set[Unit]  # a sample of all the others

    def show_new_argument(self, voices: list[Unit]) -> bool:
        """True if most of its voices match nothing, or if it surges among the recent ads."""
        if 2 * sum(unit in self.unmatched for unit in voices) >= len(voices):
            return True
        # The closest voice is the one that it was written from, which proves nothing.
        compared = [unit in self.recent for unit in voices[1:] if self._is_compared(unit)]
        if not (compared and self.recent and self.earlier):
            return False
        usual = len(self.recent) / (len(self.recent) + len(self.earlier))
        excess = sum(compared) - usual * len(compared)
        return excess > SURGE * math.sqrt(len(compared) * usual * (1 - usual))

    def _is_compared(self, unit: Unit) -> bool:
        return unit in self.recent or unit in self.earlier


async def scan(job: RunningJob) -> ScanResult:
    return await job.step(_scan, ScanSettings(**job.request))


def discovered_up_to(connection: Connection, project_id: int) -> int:
    """The number of the last ad that a discovery has seen."""
    return int((jobs.latest_result(connection, project_id, "discovery") or {}).get("last_ad", 0))


async def _scan(job: RunningJob, settings: ScanSettings) -> ScanResult:
    rt, project = job.rt, job.project
    await judging.current(rt, project)
    plan = await make_plan(job, DiscoverySettings(budget=settings.budget), replacing=False)
    if settings.use_llm:
        await require_llm(rt)
    else:
        plan = replace(plan, writer=Writer(model=None))
    live = await catch_up(rt, project.name)
    ads = await rt.db.read(_sort_ads, live, plan)
    standing = await rt.db.read(proposals.as_arguments, project.id, "open")
    accepted = {one.id for one in await rt.db.read(proposals.as_arguments, project.id, "accepted")}
    plan = replace(plan, settled=plan.settled + standing)
    units = [unit for unit in plan.corpus.ads if any(unit in part for part in vars(ads).values())]

    async def supported(arguments: list[Argument], taken: dict[str, Takers]) -> list[Argument]:
        kept = []
        for one in arguments:
            voices = await rt.db.read(_voices, project.id, taken[one.id])
            if len(voices) >= settings.min_creatives and (
                one in standing or ads.show_new_argument(voices)
            ):
                kept.append(one)
        return kept

    new: list[Argument] = []
    taken = await _takers(job, plan, live, new, units)
    # The second pass sees the unmatched alone, where a small group is not lost among the rest.
    for pool in [ads.unmatched | ads.recent] * bool(ads.recent and ads.earlier) + [ads.unmatched]:
        spoken_for = {unit for one in standing + new + plan.barred for unit in taken[one.id]}
        if found := await _find(
            job, plan, new, [u for u in units if u in pool and u not in spoken_for]
        ):
            taken = await _takers(job, plan, live, new + found, units)
            new += await supported([one for one in found if one.id not in accepted], taken)
    standing = await supported(standing, taken)
    new, warnings = await find_themes(job, plan, plan.settled + new)

    await job.commit("storing", 0.95)
    members = {id_: {u.creative_id: hit for u, hit in its.items()} for id_, its in taken.items()}
    await rt.db.write(proposals.refresh, project.id, standing + new, members)
    return ScanResult(
        unmatched=len({unit.creative_id for unit in ads.unmatched}),
        recent=len({unit.creative_id for unit in ads.recent}),
        opened=[one.id for one in new],
        warnings=plan.warnings + warnings,
        llm_usage=await rt.gateway.usage(job.id) if plan.writer.model else None,
    )


def _sort_ads(connection: Connection, live: Catalogue, plan: Plan) -> _Ads:
    seen = discovered_up_to(connection, live.project_id)
    recent = set(creatives.newest(connection, live.project_id, seen, MOST_RECENT))
    earlier = [unit for unit in plan.corpus.ads if unit not in recent][:MOST_EARLIER]
    return _Ads(set(matches.unmatched(connection, live)), recent, set(earlier))


async def _find(
    job: RunningJob, plan: Plan, known: list[Argument], units: list[Unit]
) -> list[Argument]:
    found: list[Argument] = []
    # As in any round but the first, only distinct wordings count as support, and not copies.
    for pool in split_by_theme(plan, 2, units) if units else []:
        drafts, _ = await propose(job, plan, pool)
        new, _ = await merge(job, plan, pool, plan.settled + known + found, drafts)
        found += [argument for argument in new if argument.status == "live"]
    return found


async def _takers(
    job: RunningJob, plan: Plan, live: Catalogue, candidates: list[Argument], units: list[Unit]
) -> dict[str, Takers]:
    """For each argument, the creatives with a passage that it matches better than any other."""
    every = {one.id: one for one in candidates + plan.barred + plan.settled}
    arguments = sorted(every.values(), key=lambda one: one.id in live.arguments)  # these win ties
    thresholds = {entry.argument.id: entry.threshold for entry in live.entries}

    def shortfall(hit: Hit) -> float:
        return thresholds.get(hit.argument_id, live.threshold) - hit.similarity

    taken: dict[str, Takers] = {one.id: {} for one in arguments}
    for unit, hits in (await try_arguments(job, plan, arguments, units, matching.Search())).items():
        best = {(hit.start, hit.end): hit for hit in sorted(hits, key=shortfall, reverse=True)}
        for hit in best.values():
            taken[hit.argument_id][unit] = hit
    return taken


def _voices(connection: Connection, project_id: int, takers: Takers) -> list[Unit]:
    """One creative for each distinct quote, the closest first."""
    voices: dict[str, Unit] = {}
    texts = creatives.texts(connection, project_id, [unit.creative_id for unit in takers])
    for unit, hit in sorted(takers.items(), key=lambda pair: -pair[1].similarity):
        quote = texts.get(unit.creative_id, "")[hit.start : hit.end]
        voices.setdefault(" ".join(quote.casefold().split()), unit)
    return list(voices.values())
