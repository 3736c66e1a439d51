"""Labels ads as they are mapped, with the heads that stance jobs left for it.

The heads stay in memory, so that the live path reads nothing for a project with none, and needs
no clusterer for a project with one.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from pydantic import BaseModel
from sqlalchemy import Connection

from talkpoint_core.ads import Ad
from talkpoint_core.contracts.api import Result
from talkpoint_core.contracts.fitting import Head
from talkpoint_core.contracts.studies import Inputs
from talkpoint_core.errors import NotFound
from talkpoint_insights.stance import features, predict
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.records import Catalogue, Project, creative_id
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import stance_heads
from talkpoint_orchestrator.store.database import Database

POLL_SECONDS = 2  # how soon a replica follows a head that another one stored


class Labeller(BaseModel):
    head: Head
    inputs: Inputs
    fingerprint: str


@dataclass(frozen=True)
class _Loaded:
    job_ids: set[str]
    of_project: dict[int, dict[str, Labeller]]


_loaded: WeakKeyDictionary[Database, _Loaded] = WeakKeyDictionary()


async def add_labels(
    rt: Runtime, project: Project, catalogue: Catalogue, ads: Sequence[Ad], results: list[Result]
) -> None:
    """Give the result of each mapped ad its `labels`, from its first creative and best match."""
    labellers = (_loaded.get(rt.db) or await _load(rt)).of_project.get(project.id)
    if not labellers:
        return
    pairs = zip(ads, results, strict=True)
    mapped = [(ad.texts[0], one) for ad, one in pairs if one["status"] in ("matched", "unmatched")]
    if not mapped:
        return
    ids = [creative_id(text) for text, _ in mapped]
    texts = {id_: text for id_, (text, _) in zip(ids, mapped, strict=True)}
    stored, new = await matching.embed(rt, project, catalogue.fingerprint, list(texts), texts)
    vectors = np.stack([(stored.get(id_) or new[id_]).vectors[0] for id_ in ids])
    best = [
        catalogue.entry[one["matches"][0]["argument_id"]].vector if one["matches"] else None
        for _, one in mapped
    ]
    for column, labeller in labellers.items():
        if labeller.fingerprint != catalogue.fingerprint:
            for _, one in mapped:
                one.setdefault("reason", f"The encoder changed. Train '{column}' again for labels.")
            continue
        rows = features(labeller.inputs, vectors, best)
        for (_, one), (value, probability) in zip(
            mapped, predict(labeller.head, rows), strict=True
        ):
            one.setdefault("labels", {})[column] = {"value": value, "probability": probability}


async def start(
    rt: Runtime, project: Project, column: str, labeller: Labeller, job_id: str
) -> None:
    await rt.db.write(stance_heads.save, project.id, column, job_id, labeller.model_dump_json())
    await _load(rt)


async def stop(rt: Runtime, project: Project, column: str) -> None:
    if not await rt.db.write(stance_heads.delete, project.id, column):
        raise NotFound(f"'{project.name}' labels no ads by this column.")
    await _load(rt)


async def follow_other_replicas(rt: Runtime) -> None:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        loaded = _loaded.get(rt.db)
        if loaded and await rt.db.read(stance_heads.job_ids) != loaded.job_ids:
            await _load(rt)


async def _load(rt: Runtime) -> _Loaded:
    def read(connection: Connection) -> _Loaded:
        loaded = _Loaded(set(), {})
        for project_id, column, job_id, head in stance_heads.every(connection):
            loaded.job_ids.add(job_id)
            loaded.of_project.setdefault(project_id, {})[column] = Labeller.model_validate_json(
                head
            )
        return loaded

    loaded = _loaded[rt.db] = await rt.db.read(read)
    return loaded
