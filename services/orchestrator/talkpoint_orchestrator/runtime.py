"""What a running orchestrator holds: the database, the four services and its caches."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from cachetools import LRUCache

from talkpoint_core.clients import ClustererClient, EmbedderClient, GatewayClient, MapperClient
from talkpoint_core.contracts.mapper import Hit
from talkpoint_orchestrator.records import Catalogue
from talkpoint_orchestrator.review.settings import WatchSettings
from talkpoint_orchestrator.store.database import Database


@dataclass(frozen=True)
class Runtime:
    db: Database
    embedder: EmbedderClient
    clusterer: ClustererClient
    gateway: GatewayClient
    mapper: MapperClient
    uploads: Path
    watching: WatchSettings
    lasting: bool = True  # false in one command's own server, which loads no model ahead of need
    # Only a deletion changes a version, so nothing else makes these stale.
    catalogues: LRUCache[tuple[int, int], Catalogue] = field(default_factory=lambda: LRUCache(64))
    hits: LRUCache[tuple[object, ...], list[Hit]] = field(
        default_factory=lambda: LRUCache(400_000, lambda hits: 2 + len(hits))
    )
    # The names of projects that may have stored ads to map.
    behind: asyncio.Queue[str] = field(default_factory=asyncio.Queue)
    catching_up: defaultdict[int, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )

    def forget(self) -> None:
        """Empty the caches, after a deletion on any replica."""
        self.catalogues.clear()
        self.hits.clear()
