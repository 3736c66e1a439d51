"""The import job: read the whole file, store its ads, then map them."""

import asyncio
import pickle
import tempfile
from array import array
from collections.abc import Iterator
from dataclasses import fields
from itertools import chain, islice, starmap
from operator import attrgetter
from typing import IO

import polars as pl
from sqlalchemy import Connection

from talkpoint_core.ads import Ad, Rejected
from talkpoint_core.contracts.outcomes import ImportResult, RejectedRow
from talkpoint_ingest import ReadOptions, open_ads
from talkpoint_orchestrator import matching
from talkpoint_orchestrator.catch_up import catch_up
from talkpoint_orchestrator.jobs import RunningJob
from talkpoint_orchestrator.store import ads as ad_store

ROWS_PER_WRITE = 500  # a live ad waits for this many at most
BATCHES_PER_REPORT = 20
MAX_REJECTIONS = 10_000

_values = attrgetter(*(field.name for field in fields(Ad)))


async def import_file(job: RunningJob) -> ImportResult:
    result = await job.step(_store_file)
    result.warnings += await job.step(_map_new_ads)
    return result


async def _store_file(job: RunningJob) -> ImportResult:
    """Nothing is stored until the last row is read, so an unreadable file changes nothing."""
    with tempfile.TemporaryFile(dir=job.rt.uploads) as spool:
        result = ImportResult(file=job.request["name"])
        reading = _read(job, result, spool)
        batches = 0
        while (progress := await asyncio.to_thread(_advance, reading)) is not None:
            batches += progress[0]
            await job.report("reading", 0.3 * progress[1])
        await job.commit("storing", 0.3)
        spool.seek(0)
        await _store(job, result, spool, batches)
    return result


def _advance(reading: Iterator[float]) -> tuple[int, float] | None:
    progress = list(islice(reading, BATCHES_PER_REPORT))
    return (len(progress), progress[-1]) if progress else None


def _read(job: RunningJob, result: ImportResult, spool: IO[bytes]) -> Iterator[float]:
    """Spool the file's ads batch by batch, and yield the share that is read after each."""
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
            pickle.dump([_values(ad) for _, ad in batch if isinstance(ad, Ad)], spool)
            yield file.progress
        result.columns, result.warnings = file.columns, file.warnings


async def _store(job: RunningJob, result: ImportResult, spool: IO[bytes], batches: int) -> None:
    counts = dict.fromkeys(("new", "updated", "duplicate", "without_text"), 0)
    updates = array("q")

    def load(start: int) -> list[list[Ad]]:
        count = min(BATCHES_PER_REPORT, batches - start)
        return [list(starmap(Ad, pickle.load(spool))) for _ in range(count)]

    def save(connection: Connection, ads: list[Ad]) -> list[ad_store.Saved]:
        return ad_store.save(connection, job.project.id, ads)

    following = await asyncio.to_thread(load, 0)
    for start in range(0, batches, BATCHES_PER_REPORT):
        await job.report("storing", 0.3 + 0.3 * start / batches)
        parts = following  # the next are loaded while SQL writes these
        saved, following = await asyncio.gather(
            job.rt.db.write_parts(save, parts), asyncio.to_thread(load, start + BATCHES_PER_REPORT)
        )
        for ad, (outcome, before, after) in zip(chain(*parts), chain(*saved), strict=True):
            counts[outcome if ad.texts else "without_text"] += 1
            if before and outcome == "updated":
                updates.extend(
                    (hash(ad.id), *map(hash, map(_values, (before, after))), bool(ad.texts))
                )
    undone = _undone(updates)
    result.new, result.without_text = counts["new"], counts["without_text"]
    result.updated, result.duplicate = counts["updated"] - undone, counts["duplicate"] + undone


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
