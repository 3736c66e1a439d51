"""The embedder's queue: joins requests into batches, puts live ones first, embeds a text once."""

import asyncio
import hashlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from cachetools import LRUCache
from prometheus_client import Counter, Gauge

from talkpoint_core.errors import Overloaded
from talkpoint_embedder.encoder import Encoded, Encoder, Tokens
from talkpoint_embedder.kernels import give_way_to_requests, use_threads

LIVE_SHARE = 0.1  # of the queue's size, kept for live requests on top of it
ENTRY_BYTES = 500  # what a cached vector costs beyond its numbers

_QUEUED = Gauge("talkpoint_embedder_queue_characters", "Text that waits for an encoder.")
_TEXTS = Counter("talkpoint_embedder_texts", "Texts answered.", ["source"])


@dataclass(eq=False)
class _Task:
    encoder: Encoder
    tokens: Tokens
    result: Future[Encoded] = field(default_factory=Future)
    taken: bool = False
    waiters: int = 0  # with none, its requests have left and it is passed over


@dataclass
class _Lane:
    limit: float
    wake: threading.Condition
    tasks: deque[_Task] = field(default_factory=deque)
    characters: int = 0  # of the requests that were let in and are not answered yet


class Batcher:
    """Runs the encoders on threads of its own. Call `embed` from one event loop.

    One worker spreads each live batch over all the cores, for the shortest wait. Bulk workers each
    keep to their own cores, for the most texts a second, and stand still while a live batch runs.
    """

    def __init__(
        self, *, queue_characters: int, cache_bytes: int, cores: int, bulk_workers: int
    ) -> None:
        # Keyed by digest, so that no ad's text stays here.
        self._cache = LRUCache[bytes, Encoded](cache_bytes, _size)
        self._in_flight: dict[bytes, _Task] = {}
        lock = threading.Lock()
        self._live = _Lane(queue_characters * LIVE_SHARE, threading.Condition(lock))
        self._bulk = _Lane(queue_characters, threading.Condition(lock))
        self._live_batch: threading.Event | None = None
        self._closed = False
        _QUEUED.set_function(lambda: self.queued_characters)
        workers = [(self._live, cores), *[(self._bulk, cores // bulk_workers)] * bulk_workers]
        self._threads = [threading.Thread(target=self._work, args=w, daemon=True) for w in workers]
        for thread in self._threads:
            thread.start()

    @property
    def queued_characters(self) -> int:
        return self._live.characters + self._bulk.characters

    async def embed(self, encoder: Encoder, texts: Sequence[str], *, live: bool) -> list[Encoded]:
        """Return each text's vector, or raise `Overloaded` at once if the queue is full."""
        salt = encoder.fingerprint.encode()
        keys = [
            hashlib.blake2b(text.encode(), digest_size=16, salt=salt).digest() for text in texts
        ]
        known = {key: cached for key in keys if (cached := self._cache.get(key))}
        if missing := {k: text for k, text in zip(keys, texts, strict=True) if k not in known}:
            known |= await self._admit(encoder, missing, self._live if live else self._bulk)
        _TEXTS.labels("model").inc(len(missing))
        _TEXTS.labels("cache").inc(len(keys) - len(missing))
        return [known[key] for key in keys]

    def forget(self) -> None:
        self._cache.clear()

    def close(self) -> None:
        self._closed = True
        for lane in (self._live, self._bulk):
            with lane.wake:
                lane.wake.notify_all()
        for thread in self._threads:
            thread.join()

    async def _admit(
        self, encoder: Encoder, texts: dict[bytes, str], lane: _Lane
    ) -> dict[bytes, Encoded]:
        size = sum(map(len, texts.values()))
        if lane.characters and lane.characters + size > lane.limit:
            raise Overloaded("The embedder's queue is full. Retry shortly, or add an embedder.")
        lane.characters += size
        try:
            return await self._run(encoder, texts, lane)
        finally:
            lane.characters -= size

    async def _run(
        self, encoder: Encoder, texts: dict[bytes, str], lane: _Lane
    ) -> dict[bytes, Encoded]:
        if lane is self._live:
            tokenized = encoder.tokenize(list(texts.values()))
        else:
            tokenized = await asyncio.to_thread(encoder.tokenize, list(texts.values()))
        tasks = {
            key: self._in_flight.setdefault(key, _Task(encoder, tokens))
            for key, tokens in zip(texts, tokenized, strict=True)
        }
        by_length = sorted(tasks.values(), key=lambda task: len(task.tokens.ids))
        with lane.wake:
            for task in by_length:
                task.waiters += 1
            lane.tasks.extend(by_length)
            lane.wake.notify_all()
        try:
            for task in reversed(by_length):  # the last is done last, so the loop wakes about once
                if not task.result.done():
                    await asyncio.shield(asyncio.wrap_future(task.result))
        finally:
            for key, task in tasks.items():
                task.waiters -= 1
                if not task.waiters:
                    del self._in_flight[key]
        encoded = {key: task.result.result() for key, task in tasks.items()}
        if self._cache.maxsize:
            self._cache.update(encoded)
        return encoded

    def _work(self, lane: _Lane, threads: int) -> None:
        use_threads(threads)
        if lane is self._bulk:
            give_way_to_requests()
        while batch := self._take(lane):
            if lane is self._bulk:
                self._encode(batch, self._give_way)
                continue
            done = self._live_batch = threading.Event()
            self._encode(batch, lambda: None)
            done.set()

    def _give_way(self) -> None:
        """Wait for one live batch at most, so that bulk work slows down but never starves."""
        if self._live_batch:
            self._live_batch.wait()

    def _take(self, lane: _Lane) -> list[_Task]:
        """Wait for the next batch. It is empty once the batcher is closed."""
        batch: list[_Task] = []
        tokens = 0
        with lane.wake:
            while not batch and not self._closed:
                lane.wake.wait_for(lambda: lane.tasks or self._closed)
                while lane.tasks and not (batch and _is_full(batch[0], lane.tasks[0], tokens)):
                    if (task := lane.tasks.popleft()).waiters and not task.taken:
                        task.taken = True
                        batch.append(task)
                        tokens += len(task.tokens.ids)
        return batch

    @staticmethod
    def _encode(batch: list[_Task], pause: Callable[[], object]) -> None:
        batch.sort(key=lambda task: len(task.tokens.ids))
        try:
            results = batch[0].encoder.encode([task.tokens for task in batch], pause)
        except Exception as error:  # noqa: BLE001 - raised again in each request that waits
            for task in batch:
                task.result.set_exception(error)
        else:
            for task, encoded in zip(batch, results, strict=True):
                task.result.set_result(encoded)


def _is_full(first: _Task, candidate: _Task, tokens: int) -> bool:
    too_many = tokens + len(candidate.tokens.ids) > first.encoder.batch_tokens
    return too_many or candidate.encoder is not first.encoder


def _size(encoded: Encoded) -> int:
    return encoded.vector.nbytes + ENTRY_BYTES
