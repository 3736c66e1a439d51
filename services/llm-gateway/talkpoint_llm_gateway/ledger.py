"""What the gateway keeps: cached answers, whose text each holds, and what each run has used."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from talkpoint_core.contracts.gateway import Usage


class Ledger(Protocol):
    """A key names one request. Replicas that share a ledger act as one gateway."""

    async def get(self, key: str) -> bytes | None: ...

    async def tag(self, key: str, tags: Sequence[str]) -> None: ...

    async def put(self, key: str, body: bytes, tags: Sequence[str]) -> None:
        """Keep the answer, unless one of its tags was forgotten since `tag`."""

    async def forget(self, tags: Sequence[str]) -> None:
        """Drop every answer that has one of these tags."""

    async def end(self, run_ids: Sequence[str]) -> None:
        """Note that these runs may ask nothing more."""

    async def has_ended(self, run_id: str) -> bool: ...

    async def add_usage(self, run_id: str, usage: Usage) -> None: ...

    async def usage(self, run_id: str) -> Usage: ...

    def calling(self, key: str) -> AbstractAsyncContextManager[None]:
        """Be the only replica that sends this request, after waiting for any other."""

    async def hold(self, run_id: str, key: str, worst: Usage) -> list[Usage]:
        """Note the most that a call may use, and return the same of the run's other calls."""

    async def release(self, run_id: str, key: str) -> None: ...

    async def pause(self, seconds: float) -> None:
        """Hold back every request, not just the one that was told to wait."""

    async def paused_for(self) -> float: ...

    async def check_ready(self) -> None: ...

    async def aclose(self) -> None: ...
