"""A Qdrant server, through qdrant-client: one collection an index, made visible by an alias."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self, cast

from qdrant_client import QdrantClient, models
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from talkpoint_core.contracts.mapper import Index, Query
from talkpoint_core.errors import IndexMissing, Unavailable
from talkpoint_mapper.store import NO_THEME, from_points, least_score, to_points

PREFIX = "talkpoint-"
VECTORS_PER_CALL = 256  # the server takes bodies of 32 MB, and these travel as JSON numbers


class ServerStore:
    def __init__(self, client: QdrantClient) -> None:
        self._client = client

    @classmethod
    def from_url(cls, url: str, api_key: str | None) -> Self:
        return cls(QdrantClient(url=url, api_key=api_key, timeout=60, check_compatibility=False))

    def build(self, name: str, index: Index) -> None:
        collection = f"{PREFIX}{name}-{uuid.uuid4().hex[:8]}"
        shape = models.VectorParams(size=index.vectors.shape[1], distance=models.Distance.COSINE)
        points = [models.PointStruct(id=i, vector=v, payload=p) for i, v, p in to_points(index)]
        alias = models.CreateAlias(collection_name=collection, alias_name=PREFIX + name)
        with self._translated():
            replaced = self._collection(name)
            self._client.create_collection(collection, shape)
            self._client.create_payload_index(collection, "theme", models.PayloadSchemaType.KEYWORD)
            for start in range(0, len(points), VECTORS_PER_CALL):
                self._client.upsert(collection, points[start:][:VECTORS_PER_CALL], wait=True)
            self._client.update_collection_aliases(
                [models.CreateAliasOperation(create_alias=alias)]
            )
            if replaced:
                self._client.delete_collection(replaced)

    def load(self, name: str) -> Index:
        with self._translated(name):
            ids = list(range(self._client.count(PREFIX + name, exact=True).count))
            return from_points(self._client.retrieve(PREFIX + name, ids, with_vectors=True))

    def nearest(
        self, name: str, queries: Sequence[Query], limit: int, floor: float
    ) -> list[list[int]]:
        found: list[list[int]] = []
        with self._translated(name):
            for batch in _batches(queries):
                requests = [_request(query, limit, floor) for query in batch]
                answers = self._client.query_batch_points(PREFIX + name, requests)
                found.extend([cast(int, point.id) for point in one.points] for one in answers)
        return found

    def drop(self, name: str) -> None:
        with self._translated():
            # A build that failed, or lost the alias to another, left a collection too.
            for collection in self._client.get_collections().collections:
                if collection.name.rpartition("-")[0] == PREFIX + name:
                    self._client.delete_collection(collection.name)

    def check_ready(self) -> None:
        with self._translated():
            self._client.get_aliases()

    def close(self) -> None:
        self._client.close()

    def _collection(self, name: str) -> str | None:
        aliases = self._client.get_aliases().aliases
        return next((a.collection_name for a in aliases if a.alias_name == PREFIX + name), None)

    @contextmanager
    def _translated(self, name: str | None = None) -> Iterator[None]:
        """A missing collection is HTTP 404 from a server, and a ValueError in local mode."""
        try:
            yield
        except ResponseHandlingException as error:
            raise Unavailable("Qdrant did not answer. Check TALKPOINT_QDRANT_URL.") from error
        except (UnexpectedResponse, ValueError) as error:
            status = getattr(error, "status_code", 404)
            if name and status == 404 and not self._collection(name):
                raise IndexMissing(f"There is no index '{name}'.") from error
            raise Unavailable(f"Qdrant refused the call (HTTP {status}).") from error


def _batches(queries: Sequence[Query]) -> Iterator[list[Query]]:
    batch: list[Query] = []
    rows = 0
    for query in queries:
        if batch and rows + len(query.passages.vectors) > VECTORS_PER_CALL:
            yield batch
            batch, rows = [], 0
        batch.append(query)
        rows += len(query.passages.vectors)
    if batch:
        yield batch


def _request(query: Query, limit: int, floor: float) -> models.QueryRequest:
    passages = models.RecommendInput(
        positive=query.passages.vectors.tolist(), strategy=models.RecommendStrategy.BEST_SCORE
    )
    themes = models.MatchAny(any=[query.theme or NO_THEME, NO_THEME])
    admitted = models.Filter(must=[models.FieldCondition(key="theme", match=themes)])
    return models.QueryRequest(
        query=models.RecommendQuery(recommend=passages),
        filter=admitted if query.theme else None,
        params=models.SearchParams(exact=True),
        limit=limit,
        score_threshold=least_score(floor),
        with_payload=False,
    )
