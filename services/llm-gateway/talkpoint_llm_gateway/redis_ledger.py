"""The ledger in Redis, which any number of replicas share."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from limits.aio.storage import RedisStorage
from redis.asyncio import Redis
from redis.asyncio.lock import Lock
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from talkpoint_core.contracts.gateway import Usage
from talkpoint_core.errors import InvalidInput, Unavailable

P = ParamSpec("P")
T = TypeVar("T")

LEASE_SECONDS = 6  # how long a dead replica's calls stay its own
TIMEOUT_SECONDS = 5
ENDED_SECONDS = 24 * 3600  # longer than any request stays open


def _reaching(call: Callable[P, Awaitable[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    @wraps(call)
    async def translated(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await call(*args, **kwargs)
        except RedisError as error:
            cause = type(error).__name__
            raise Unavailable(f"Redis failed ({cause}). Check TALKPOINT_REDIS_URL.") from None

    return translated


def _name(*parts: str) -> str:
    return ":".join(("talkpoint", *parts))


class RedisLedger:
    def __init__(self, url: str) -> None:
        try:
            # One retry replaces a connection that a restart of Redis closed.
            self._redis: Any = Redis.from_url(
                url,
                socket_timeout=TIMEOUT_SECONDS,
                socket_connect_timeout=TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 1),
                max_connections=10_000,
            )
        except ValueError:
            raise InvalidInput("TALKPOINT_REDIS_URL must look like redis://HOST:PORT.") from None

    def limit_storage(self) -> RedisStorage:
        pool = self._redis.connection_pool
        return RedisStorage("async+redis://", True, "redispy", _name("limit"), connection_pool=pool)

    @_reaching
    async def get(self, key: str) -> bytes | None:
        body: bytes | None = await self._redis.get(_name("answer", key))
        return body

    @_reaching
    async def tag(self, key: str, tags: Sequence[str]) -> None:
        batch = self._redis.pipeline()
        for tag in tags:
            batch.sadd(_name("tag", tag), key)
        await batch.sadd(_name("tags-of", key), *tags).execute()

    @_reaching
    async def put(self, key: str, body: bytes, tags: Sequence[str]) -> None:
        batch = self._redis.pipeline().set(_name("answer", key), body)
        _, still_tagged = await batch.exists(_name("tags-of", key)).execute()
        if tags and not still_tagged:
            await self._redis.delete(_name("answer", key))

    @_reaching
    async def forget(self, tags: Sequence[str]) -> None:
        for tag in tags:
            for key in map(bytes.decode, await self._redis.smembers(_name("tag", tag))):
                batch = self._redis.pipeline().delete(_name("answer", key), _name("tags-of", key))
                for other in await self._redis.smembers(_name("tags-of", key)):
                    batch.srem(_name("tag", other.decode()), key)
                await batch.execute()

    @_reaching
    async def end(self, run_ids: Sequence[str]) -> None:
        for run_id in run_ids:
            await self._redis.set(_name("ended", run_id), 1, ex=ENDED_SECONDS)

    @_reaching
    async def has_ended(self, run_id: str) -> bool:
        return bool(await self._redis.exists(_name("ended", run_id)))

    @_reaching
    async def add_usage(self, run_id: str, usage: Usage) -> None:
        batch = self._redis.pipeline()
        for field, amount in usage.model_dump(exclude_none=True).items():
            batch.hincrbyfloat(_name("usage", run_id), field, amount)
        await batch.execute()

    @_reaching
    async def usage(self, run_id: str) -> Usage:
        stored = await self._redis.hgetall(_name("usage", run_id))
        return Usage.model_validate({field.decode(): float(n) for field, n in stored.items()})

    @asynccontextmanager
    async def calling(self, key: str) -> AsyncIterator[None]:
        lock = self._redis.lock(_name("calling", key), LEASE_SECONDS, thread_local=False)
        await _reaching(lock.acquire)()
        renewing = asyncio.create_task(_renew(lock))
        try:
            yield
        finally:
            renewing.cancel()
            with suppress(RedisError):  # then the lease runs out by itself
                await lock.release()

    @_reaching
    async def hold(self, run_id: str, key: str, worst: Usage) -> list[Usage]:
        name = _name("holds", run_id)
        batch = self._redis.pipeline().hgetall(name).hset(name, key, worst.model_dump_json())
        holds, _ = await batch.execute()
        return [
            Usage.model_validate_json(held)
            for other, held in holds.items()
            if other.decode() != key and await self._redis.exists(_name("calling", other.decode()))
        ]

    async def release(self, run_id: str, key: str) -> None:
        with suppress(RedisError):  # a hold counts only as long as its call's lease
            await self._redis.hdel(_name("holds", run_id), key)

    @_reaching
    async def pause(self, seconds: float) -> None:
        if (milliseconds := int(1000 * seconds) + 1) > 1:
            batch = self._redis.pipeline().set(_name("paused"), 1, px=milliseconds, nx=True)
            await batch.pexpire(_name("paused"), milliseconds, gt=True).execute()

    @_reaching
    async def paused_for(self) -> float:
        return float(await self._redis.pttl(_name("paused"))) / 1000

    @_reaching
    async def check_ready(self) -> None:
        await self._redis.ping()

    async def aclose(self) -> None:
        await self._redis.aclose()


async def _renew(lock: Lock) -> None:
    while True:
        await asyncio.sleep(LEASE_SECONDS / 4)
        with suppress(RedisError):
            if not await lock.owned():  # it ran out while Redis was away
                await lock.do_acquire(lock.local.token)
            await lock.reacquire()
