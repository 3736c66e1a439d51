"""What the analyses' jobs share: mapped ads, their texts and vectors, and calls to the LLM."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
from pydantic import BaseModel

from talkpoint_core.errors import BadAnswer, Conflict
from talkpoint_core.vectors import Matrix
from talkpoint_insights.snapshot import Snapshot
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.analyses import snapshots
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.discovery.asking import at_once, require_llm
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import Catalogue, Unit, batches
from talkpoint_orchestrator.store import creatives

Key = TypeVar("Key")
Answer = TypeVar("Answer", bound=BaseModel)


async def mapped(job: RunningJob) -> tuple[Catalogue, Snapshot]:
    """The live catalogue, and the ads once they are mapped under it."""
    while True:
        catalogue = await catch_up(job.rt, job.project.name, lambda _: job.report("mapping", 0))
        snapshot = await snapshots.current(job.rt, job.project)
        if snapshot.catalogue_version == catalogue.version:
            return catalogue, snapshot


async def texts(job: RunningJob, ids: Sequence[str]) -> list[str]:
    found = await job.rt.db.read(creatives.texts, job.project.id, ids)
    if any(id_ not in found for id_ in ids):
        raise Conflict("Some of the ads were deleted during this work. Start it again.")
    return [found[id_] for id_ in ids]


async def vectors(job: RunningJob, fingerprint: str, ids: Sequence[str]) -> Matrix:
    """One vector a creative. This takes the job's progress to 0.3."""
    rows: list[Matrix] = []
    for batch in batches([Unit(id_, None) for id_ in ids]):
        await job.report("reading vectors", 0.3 * len(rows) / len(ids))
        found = await matching.stored_passages(job.rt, job.project, fingerprint, batch)
        rows += [found[unit.creative_id].vectors[0].copy() for unit in batch]
    return np.stack(rows) if rows else np.empty((0, 0), np.float32)


async def ask_each(
    job: RunningJob, path: str, answer: type[Answer], requests: Mapping[Key, BaseModel]
) -> tuple[dict[Key, Answer], list[str]]:
    """The LLM's answers, and a note if some were unusable. It is an error if all were."""
    answers: dict[Key, Answer] = {}
    faults: list[BadAnswer] = []

    async def ask(place: int, key: Key) -> None:
        await job.report("asking the LLM", place / len(requests))
        try:
            answers[key] = await job.rt.gateway.ask(path, answer, requests[key])
        except BadAnswer as error:
            faults.append(error)

    await at_once((await require_llm(job.rt)).concurrency, ask, list(requests))
    if faults and not answers:
        raise faults[0]
    note = f"The LLM gave no usable answer to {len(faults):,} of {len(requests):,} questions."
    return answers, [note] if faults else []
