"""From one theme's unassigned creatives to draft arguments: cluster, then write."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from talkpoint_core.contracts.api import Argument, Origin, Source
from talkpoint_core.contracts.clusterer import (
    Cluster,
    ClusterRequest,
    Creative,
    ExtractRequest,
    Quote,
)
from talkpoint_core.contracts.gateway import WriteRequest
from talkpoint_core.contracts.outcomes import Failure
from talkpoint_core.errors import BadAnswer
from talkpoint_core.vectors import Matrix
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.discovery.asking import at_once
from talkpoint_orchestrator.discovery.plan import Plan
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Unit, argument_id, batches
from talkpoint_orchestrator.store import creatives

NO_CLAIM = "No sentence here states a claim."
QUOTE_CHARACTERS = 500


@dataclass(frozen=True)
class Pool:
    """The creatives that one round clusters together."""

    round: int
    theme: str | None
    units: list[Unit]
    progress: tuple[float, float]  # the job's, at this pool's start and end

    async def report(self, job: RunningJob, verb: str, done: float) -> None:
        start, end = self.progress
        await job.report(f"round {self.round}: {verb}", start + (end - start) * done)

    def was_searched_for(self, argument: Argument) -> bool:
        """Whether the argument shows that an earlier discovery went through this pool's theme."""
        return argument.origin.writer != "user" and self.theme in (argument.theme, None)

    def failure(self, creatives: int, reason: str) -> Failure:
        return Failure(round=self.round, theme=self.theme, creatives=creatives, reason=reason)


class Draft(NamedTuple):
    argument: Argument
    creatives: int


def split_by_theme(plan: Plan, number: int, units: list[Unit]) -> list[Pool]:
    """Creatives without a theme come last, so that their arguments can join the others."""
    by_theme: dict[str | None, list[Unit]] = {}
    for unit in units:
        by_theme.setdefault(unit.theme, []).append(unit)
    share = 0.4 / plan.preset.rounds / len(by_theme)
    pools = []
    for place, theme in enumerate(sorted(by_theme, key=lambda theme: (not theme, theme))):
        members = by_theme[theme]
        if len(members) > plan.preset.sample:
            members = random.Random(plan.seed + number).sample(members, plan.preset.sample)
        start = 0.5 + share * ((number - 1) * len(by_theme) + place)
        pools.append(Pool(number, theme, members, (start, start + share)))
    return pools


async def propose(job: RunningJob, plan: Plan, pool: Pool) -> tuple[list[Draft], list[Failure]]:
    await pool.report(job, "clustering", 0)
    examples = await plan.embed(job, await job.rt.clusterer.claim_examples())
    request = ClusterRequest(
        creatives=await _load(job, plan, pool),
        clustering=plan.preset.clustering,
        claim_examples=examples,
        threshold=plan.preset.threshold,
        first_round=pool.round == 1 and not any(map(pool.was_searched_for, plan.settled)),
        seed=plan.seed,
    )
    clusters = await job.rt.clusterer.cluster(request)
    if not clusters:
        return [], [pool.failure(len(pool.units), NO_CLAIM)] if request.first_round else []
    if plan.writer.model:
        outcomes = await _ask_llm(job, plan, pool, clusters)
    else:
        outcomes = await _extract(job, plan, pool, clusters, examples)
    drafts = [outcome for outcome in outcomes if isinstance(outcome, Draft)]
    return drafts, [outcome for outcome in outcomes if isinstance(outcome, Failure)]


async def _load(job: RunningJob, plan: Plan, pool: Pool) -> list[Creative]:
    loaded = []
    for batch in batches(pool.units):
        ids = [unit.creative_id for unit in batch]
        texts = await job.rt.db.read(creatives.texts, job.project.id, ids)
        passages = await matching.stored_passages(job.rt, job.project, plan.fingerprint, batch)
        loaded += [
            Creative(text=texts[id_], ads=plan.corpus.ads[unit], passages=passages[id_])
            for id_, unit in zip(ids, batch, strict=True)
        ]
    return loaded


async def _extract(
    job: RunningJob, plan: Plan, pool: Pool, clusters: list[Cluster], examples: Matrix
) -> list[Draft | Failure]:
    await pool.report(job, "writing", 0.5)
    sentences = [text for cluster in clusters for _, text in cluster.sentences]
    vectors = await plan.embed(job, sentences)
    request = ExtractRequest(clusters=clusters, sentence_vectors=vectors, claim_examples=examples)
    return [
        _draft(plan, pool, cluster, pick.text, None, [pick, *cluster.exemplars])
        if pick
        else pool.failure(cluster.creatives, NO_CLAIM)
        for cluster, pick in zip(clusters, await job.rt.clusterer.extract(request), strict=True)
    ]


async def _ask_llm(
    job: RunningJob, plan: Plan, pool: Pool, clusters: list[Cluster]
) -> list[Draft | Failure]:
    """A bad answer fails its cluster. Any other failure ends the job, and sends nothing more."""

    async def write(place: int, cluster: Cluster) -> Draft | Failure:
        await pool.report(job, "writing", place / len(clusters))
        return await _write(job, plan, pool, cluster)

    return await at_once(plan.writer.concurrency, write, clusters)


async def _write(job: RunningJob, plan: Plan, pool: Pool, cluster: Cluster) -> Draft | Failure:
    quoted = [pool.units[place].creative_id for place, _ in cluster.exemplars + cluster.outsiders]
    request = WriteRequest(
        run=plan.run(job, quoted),
        theme=pool.theme,
        exemplars=[text for _, text in cluster.exemplars],
        outsiders=[text for _, text in cluster.outsiders],
        summarise=plan.preset.summarise,
    )
    try:
        written = await job.rt.gateway.write(request)
    except BadAnswer as error:
        return pool.failure(cluster.creatives, str(error))
    return _draft(plan, pool, cluster, written.text, written.summary, cluster.exemplars)


def _draft(
    plan: Plan, pool: Pool, cluster: Cluster, text: str, summary: str | None, quotes: list[Quote]
) -> Draft:
    by_unit: dict[Unit, str] = {}
    for place, quote in quotes:
        by_unit.setdefault(pool.units[place], quote[:QUOTE_CHARACTERS])
    origin = Origin(
        writer="llm" if plan.writer.model else "extractive",
        model=plan.writer.model,
        round=pool.round,
        summary=summary,
        sources=[
            Source(ad_id=plan.corpus.first_ad[unit], creative_id=unit.creative_id, text=quote)
            for unit, quote in by_unit.items()
        ],
        corpus=plan.digest,
    )
    argument = Argument(
        id=argument_id(pool.theme, text), text=text, theme=pool.theme, origin=origin
    )
    return Draft(argument, cluster.creatives)
