"""The import job: read the whole file, store its ads, then map them."""

import asyncio
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from itertools import islice
from operator import attrgetter
from typing import IO, NamedTuple

import polars as pl
from msgspec import msgpack
from sqlalchemy import Connection

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.contracts.outcomes import ImportResult, RejectedRow
from talkpoint_ingest import ReadOptions, open_ads
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.records import batches
from talkpoint_orchestrator.store import ads as ad_store

ROWS_PER_WRITE = 500  # a live ad waits for this many at most
BATCHES_PER_REPORT = 20
MAX_REJECTIONS = 10_000

_values = attrgetter(*(field.name for field in fields(Ad)))


class _Spooled(NamedTuple):
    """Where a batch of ads lies in the spool, and the share of the file that was read by then."""

    offset: int
    size: int
    progress: float


class _Tally(NamedTuple):
    outcomes: list[str]
    updates: list[int]  # four numbers an update: see `_undone`


async def import_file(job: RunningJob) -> ImportResult:
    result = await job.step(_store_file)
    result.warnings += await job.step(_map_new_ads)
    return result


async def _store_file(job: RunningJob) -> ImportResult:
    """Nothing is stored until the last row is read, so an unreadable file changes nothing."""
    with tempfile.TemporaryFile(dir=job.rt.uploads) as spool:
        result = ImportResult(file=job.request["name"])
        reading = _read(job, result, spool)
        spooled: list[_Spooled] = []
        while some := await asyncio.to_thread(list, islice(reading, BATCHES_PER_REPORT)):
            spooled += some
            await job.report("reading", 0.3 * some[-1].progress)
        await job.commit("storing", 0.3)
        await _store(job, result, spool, spooled)
    return result


def _read(job: RunningJob, result: ImportResult, spool: IO[bytes]) -> Iterator[_Spooled]:
    options = ReadOptions(**job.request["options"])
    with open_ads(job.rt.uploads / job.id, result.file, options) as file:
        rows = iter(file)
        while batch := list(islice(rows, ROWS_PER_WRITE)):
            result.rows += len(batch)
            for number, ad in batch:
                if isinstance(ad, Rejected):
                    result.rejected += 1
                    if result.rejected <= MAX_REJECTIONS:
                        result.rejections.append(
                            RejectedRow(row=number, id=ad.id, reason=ad.reason)
                        )
            offset = spool.tell()
            spool.write(msgpack.encode([ad for _, ad in batch if isinstance(ad, Ad)]))
            yield _Spooled(offset, spool.tell() - offset, file.progress)
        result.columns, result.warnings = file.columns, file.warnings


async def _store(
    job: RunningJob, result: ImportResult, spool: IO[bytes], spooled: list[_Spooled]
) -> None:
    def save(connection: Connection, batch: _Spooled) -> _Tally:
        spool.seek(batch.offset)
        ads = msgpack.decode(spool.read(batch.size), type=list[Ad])
        return _tally(ads, ad_store.save(connection, job.project.id, ads))

    counts, updates = Counter[str](), array("q")
    for number, some in enumerate(batches(spooled, BATCHES_PER_REPORT)):
        await job.report("storing", 0.3 + 0.3 * number * BATCHES_PER_REPORT / len(spooled))
        for tally in await job.rt.db.write_parts(save, some):
            counts.update(tally.outcomes)
            updates.extend(tally.updates)
    undone = _undone(updates)
    result.new, result.without_text = counts["new"], counts["without_text"]
    result.updated, result.duplicate = counts["updated"] - undone, counts["duplicate"] + undone


def _tally(ads: list[Ad], saved: list[ad_store.Saved]) -> _Tally:
    tally = _Tally([], [])
    for ad, (outcome, before, after) in zip(ads, saved, strict=True):
        tally.outcomes.append(outcome if ad.texts else "without_text")
        if before and outcome == "updated":
            states = map(hash, map(_values, (before, after)))
            tally.updates.extend((hash(ad.id), *states, bool(ad.texts)))
    return tally


def _undone(updates: "array[int]") -> int:
    """How many updates left their ad as it was, since rows that share its id undid each other."""
    columns = {name: updates[at::4] for at, name in enumerate(("ad", "before", "after", "counted"))}
    by_ad = pl.DataFrame(columns, dict.fromkeys(columns, pl.Int64)).group_by("ad")
    net = by_ad.agg(pl.first("before"), pl.last("after"), pl.sum("counted"))
    return int(net.filter(pl.col("before") == pl.col("after"))["counted"].sum())


async def _map_new_ads(job: RunningJob) -> list[str]:
    """Return any warning. The ads are stored, so the import succeeds even if they must wait."""
    rt, name = job.rt, job.project.name
    try:
        await catch_up(rt, name, lambda done: job.report("mapping", 0.6 + 0.4 * done))
    except matching.PASSING_FAILURES as error:
        rt.behind.put_nowait(name)
        return [f"The ads are stored and will be mapped later. {error}"]
    return []
