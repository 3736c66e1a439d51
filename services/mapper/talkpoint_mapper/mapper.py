"""Searches an index: Qdrant finds the nearest arguments, and the matching rule picks among them."""

from functools import lru_cache

from talkpoint_core.contracts.mapper import Hit, Index, SearchRequest
from talkpoint_core.errors import EncoderChanged, InvalidInput
from talkpoint_mapper.matching import choose_hits
from talkpoint_mapper.store import Store

# Thresholds and the margin turn some of the nearest down, so more than `top_k` are fetched.
# Fetching every argument takes four times as long, and is kept for the creatives that need it.
SPARE_CANDIDATES = 10


class Mapper:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._load = lru_cache(64)(store.load)

    def build(self, name: str, index: Index) -> None:
        self.store.build(name, index)
        self._load.cache_clear()

    def drop(self, name: str) -> None:
        self.store.drop(name)
        self._load.cache_clear()

    def search(self, name: str, request: SearchRequest) -> list[list[Hit]]:
        index = self._load(name)
        if request.fingerprint != index.fingerprint:
            raise EncoderChanged("The queries and the index come from different encoders.")
        size = index.vectors.shape[1]
        if any(query.passages.vectors.shape[1] != size for query in request.queries):
            raise InvalidInput(f"This index holds vectors of {size} dimensions.")
        by_rule = request.min_similarity is None
        floor = index.lowest_threshold if request.min_similarity is None else request.min_similarity
        limit = request.top_k + (SPARE_CANDIDATES if by_rule else 1)
        found = self.store.nearest(name, request.queries, limit, floor)
        if by_rule and (cut_short := [at for at, some in enumerate(found) if len(some) == limit]):
            queries = [request.queries[at] for at in cut_short]
            every = self.store.nearest(name, queries, len(index.arguments), floor)
            for at, nearest in zip(cut_short, every, strict=True):
                found[at] = nearest
        return [
            choose_hits(index, nearest, query.passages, request.top_k, request.min_similarity)
            for query, nearest in zip(request.queries, found, strict=True)
        ]
