"""Qdrant embedded in this process, through Qdrant Edge: one shard an index."""

import shutil
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import cast

import qdrant_edge as edge

from talkpoint_core.contracts.mapper import Index, Query
from talkpoint_core.errors import IndexMissing
from talkpoint_mapper.store import NO_THEME, from_points, least_score, to_points

MAX_OPEN_INDEXES = 64


class EdgeStore:
    """Its indexes last as long as the process: the orchestrator builds a missing one again."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="talkpoint-index-")
        self._shards: OrderedDict[str, edge.EdgeShard] = OrderedDict()
        self._lock = threading.RLock()

    def build(self, name: str, index: Index) -> None:
        config = edge.EdgeConfig(
            vectors=edge.EdgeVectorParams(index.vectors.shape[1], edge.Distance.Cosine),
            max_search_threads=1,
            wal_enabled=False,
        )
        points = [edge.Point(*point) for point in to_points(index)]
        with self._lock:
            self.drop(name)
            (path := Path(self._folder.name, name)).mkdir(parents=True)
            shard = edge.EdgeShard.create(str(path), config)
            keyword = edge.PayloadSchemaType.Keyword
            shard.update(edge.UpdateOperation.create_field_index("theme", keyword))
            shard.update(edge.UpdateOperation.upsert_points(points))
            self._shards[name] = shard
            if len(self._shards) > MAX_OPEN_INDEXES:
                self.drop(next(iter(self._shards)))

    def load(self, name: str) -> Index:
        with self._lock:
            shard = self._shard(name)
            ids = range(shard.count(edge.CountRequest()))
            return from_points(shard.retrieve(list(ids), with_payload=True, with_vector=True))

    def nearest(
        self, name: str, queries: Sequence[Query], limit: int, floor: float
    ) -> list[list[int]]:
        found: list[list[int]] = []
        for query in queries:  # one a call, since Edge holds the GIL and live ads would wait
            request = _request(query, limit, floor)
            with self._lock:
                points = self._shard(name).query(request)
            found.append([cast(int, point.id) for point in points])
        return found

    def drop(self, name: str) -> None:
        with self._lock:
            if shard := self._shards.pop(name, None):
                shard.close()
            shutil.rmtree(Path(self._folder.name, name), ignore_errors=True)

    def check_ready(self) -> None:
        """An embedded engine is ready whenever its process is."""

    def close(self) -> None:
        for name in list(self._shards):
            self.drop(name)
        self._folder.cleanup()

    def _shard(self, name: str) -> edge.EdgeShard:
        if name not in self._shards:
            raise IndexMissing(f"There is no index '{name}'.")
        self._shards.move_to_end(name)
        return self._shards[name]


def _request(query: Query, limit: int, floor: float) -> edge.QueryRequest:
    passages = edge.RecommendQuery(query.passages.vectors.tolist(), [])
    return edge.QueryRequest(
        limit,
        query=edge.Query.RecommendBestScore(passages),
        filter=_theme_filter(query.theme) if query.theme else None,
        score_threshold=least_score(floor),
        with_payload=False,
    )


@lru_cache(1024)
def _theme_filter(theme: str) -> edge.Filter:
    return edge.Filter(must=[edge.FieldCondition("theme", edge.MatchAny([theme, NO_THEME]))])
