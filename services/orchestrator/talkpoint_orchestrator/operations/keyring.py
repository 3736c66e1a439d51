"""The keys that the orchestrator accepts, held in memory so that a check costs no query."""

import asyncio
import time
from typing import NamedTuple

from pydantic import SecretStr

from talkpoint_core.access import Listening
from talkpoint_core.contracts.admin import Role
from talkpoint_orchestrator.store import keys
from talkpoint_orchestrator.store.database import Database


class Caller(NamedTuple):
    key_id: str
    role: Role
    project: str | None


OWNER = Caller("owner", "admin", None)


class Keyring:
    def __init__(self, db: Database, api_key: SecretStr | None, listening: Listening) -> None:
        self._db = db
        self._always_required = bool(api_key) or listening.exposed
        own = filter(None, (api_key, listening.owner_key))
        self._own = {keys.digest(secret.get_secret_value()): OWNER for secret in own}
        self._stored: dict[str, Caller] = {}
        self._read_at = 0.0
        self._reading = asyncio.Lock()

    @property
    def required(self) -> bool:
        return self._always_required or bool(self._stored)

    async def find(self, secret: str) -> Caller | None:
        digest = keys.digest(secret)
        if digest not in self._own and digest not in self._stored and secret.startswith("tp_"):
            await self.refresh()  # another replica may have made it just now
        return self._own.get(digest) or self._stored.get(digest)

    async def refresh(self) -> None:
        """Callers that wait together share one query, so wrong keys cannot crowd the database."""
        asked_at = time.monotonic()
        async with self._reading:
            if self._read_at <= asked_at:
                began = time.monotonic()
                found = await self._db.read(keys.by_digest)
                self._stored = {d: Caller(k.id, k.role, k.project) for d, k in found.items()}
                self._read_at = began
