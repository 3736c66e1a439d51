"""The one path from creatives to hits: stored vectors or the embedder, then the mapper."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.contracts.mapper import Hit, Query, SearchRequest
from talkpoint_core.errors import EncoderChanged, IndexMissing, Overloaded, Unavailable
from talkpoint_orchestrator.records import BATCH, SLICE, Catalogue, Project, Unit, batches
from talkpoint_orchestrator.runtime import Runtime
from talkpoint_orchestrator.store import creatives, matches

Hits = dict[Unit, list[Hit]]

INDEX_ATTEMPTS = 4
# After one of these, stored ads can wait and be mapped later.
PASSING_FAILURES = Unavailable, Overloaded, EncoderChanged


class Search(NamedTuple):
    """What a caller may set in place of the catalogue's own settings."""

    top_k: int | None = None
    min_similarity: float | None = None


async def embed(
    rt: Runtime, project: Project, fingerprint: str, ids: Sequence[str], texts: Mapping[str, str]
) -> tuple[dict[str, Passages], dict[str, Passages]]:
    """Return the creatives' passages: those that were stored, and those embedded just now."""

    def load(connection: Connection) -> tuple[dict[str, Passages], dict[str, str]]:
        stored = creatives.load_passages(connection, project.id, fingerprint, list(ids))
        missing = {id_: texts.get(id_, "") for id_ in ids if id_ not in stored}
        if unknown := [id_ for id_, text in missing.items() if not text]:
            missing |= creatives.texts(connection, project.id, unknown)
        return stored, missing

    stored, missing = await rt.db.read(load)
    if not all(missing.values()):
        raise Unavailable("An ad was deleted during this work. Try again.")
    embedded = await rt.embedder.passages(
        project.preset_name, fingerprint, list(missing.values()), passages=project.preset.passages
    )
    return stored, dict(zip(missing, embedded, strict=True))


async def stored_passages(
    rt: Runtime, project: Project, fingerprint: str, units: Sequence[Unit]
) -> dict[str, Passages]:
    """The passages of stored creatives, embedded and stored first where they are missing."""
    stored, new = await embed(rt, project, fingerprint, [unit.creative_id for unit in units], {})
    for part in batches(list(new.items()), SLICE):
        await rt.db.write(creatives.save_passages, project.id, fingerprint, dict(part))
    return stored | new


async def search(
    rt: Runtime,
    catalogue: Catalogue,
    units: Sequence[Unit],
    passages: Mapping[str, Passages],
    settings: Search,
) -> Hits:
    """Ask the mapper, and give it the index first if it lacks it."""
    hits: Hits = {}
    for part in batches(units, SLICE):
        request = SearchRequest(
            fingerprint=catalogue.fingerprint,
            queries=[Query(theme=unit.theme, passages=passages[unit.creative_id]) for unit in part],
            top_k=settings.top_k or catalogue.top_k,
            min_similarity=settings.min_similarity,
        )
        hits.update(zip(part, await _ask_mapper(rt, catalogue, request), strict=True))
    return hits


async def _ask_mapper(rt: Runtime, catalogue: Catalogue, request: SearchRequest) -> list[list[Hit]]:
    # Another replica may drop an index that it is done with, even just after it was built.
    for _ in range(INDEX_ATTEMPTS):
        try:
            return await rt.mapper.search(catalogue.index_name, request)
        except IndexMissing:
            await rt.mapper.build(catalogue.index_name, catalogue.index)
    raise Unavailable("The mapper keeps losing its index. Try again.")


async def try_out(
    rt: Runtime,
    project: Project,
    draft: Catalogue,
    units: Sequence[Unit],
    settings: Search,
    on_batch: Callable[[], Awaitable[None]] | None = None,
) -> Hits:
    """Map stored creatives against a draft. No match is stored, and its index goes afterwards."""
    hits: Hits = {}
    if not draft.entries:
        return {unit: [] for unit in units}
    try:
        for batch in batches(units):
            if on_batch:
                await on_batch()
            passages = await stored_passages(rt, project, draft.fingerprint, batch)
            hits |= await search(rt, draft, batch, passages, settings)
    finally:
        await rt.mapper.drop(draft.index_name)
    return hits


async def match_stored(
    rt: Runtime,
    project: Project,
    catalogue: Catalogue,
    units: Sequence[Unit],
    texts: Mapping[str, str],
) -> Hits:
    """Map stored creatives that have no matches yet, and store vectors and matches."""
    ids = [unit.creative_id for unit in units]
    stored, new = await embed(rt, project, catalogue.fingerprint, ids, texts)
    hits = await search(rt, catalogue, units, stored | new, Search())

    def save(connection: Connection, part: Sequence[Unit]) -> None:
        vectors = {id_: new[id_] for id_, _ in part if id_ in new}
        creatives.save_passages(connection, project.id, catalogue.fingerprint, vectors)
        matches.save(connection, catalogue, {unit: hits[unit] for unit in part})

    for part in batches(units, SLICE if new else BATCH):
        await rt.db.write(save, part)
    return hits


async def match_passing(
    rt: Runtime,
    project: Project,
    catalogue: Catalogue,
    units: Sequence[Unit],
    texts: Mapping[str, str],
    settings: Search,
) -> Hits:
    """Map creatives and store nothing. Recent answers are remembered."""
    key = catalogue.project_id, catalogue.version, settings
    hits = {unit: known for unit in units if (known := rt.hits.get((key, unit))) is not None}
    for batch in batches([unit for unit in units if unit not in hits], 1000):
        ids = [unit.creative_id for unit in batch]
        stored, new = await embed(rt, project, catalogue.fingerprint, ids, texts)
        for unit, found in (await search(rt, catalogue, batch, stored | new, settings)).items():
            hits[unit] = rt.hits[key, unit] = found
    return hits
