"""What the mapper needs of Qdrant. An argument is a point whose id is its place in the index."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from talkpoint_core.contracts.mapper import Index, IndexedArgument, Query

NO_THEME = ""  # a keyword, so that one filter finds a theme's arguments and those without one


class Store(Protocol):
    def build(self, name: str, index: Index) -> None:
        """Make the whole index searchable under this name at once, or leave nothing."""

    def load(self, name: str) -> Index:
        """Read an index back. Like `nearest`, this raises `IndexMissing` if there is none."""

    def nearest(
        self, name: str, queries: Sequence[Query], limit: int, floor: float
    ) -> list[list[int]]:
        """For each query, the points that its theme admits, by their cosine to its best passage.

        None that reaches the cosine `floor` is left out for being too far.
        """

    def drop(self, name: str) -> None: ...

    def check_ready(self) -> None: ...

    def close(self) -> None: ...


def least_score(cosine: float) -> float:
    """Qdrant's `best_score` is this sigmoid of the cosine. The slack covers its rounding."""
    return (1 + cosine / (1 + abs(cosine))) / 2 - 1e-5


def to_points(index: Index) -> list[tuple[int, list[float], dict[str, Any]]]:
    shared = {"fingerprint": index.fingerprint, "margin": index.margin}
    pairs = enumerate(zip(index.arguments, index.vectors.tolist(), strict=True))
    return [
        (place, vector, argument.model_dump() | shared | {"theme": argument.theme or NO_THEME})
        for place, (argument, vector) in pairs
    ]


def from_points(records: Iterable[Any]) -> Index:
    points = sorted(records, key=lambda point: point.id)
    return Index(
        fingerprint=points[0].payload["fingerprint"],
        margin=points[0].payload["margin"],
        arguments=[
            IndexedArgument(**point.payload | {"theme": point.payload["theme"] or None})
            for point in points
        ],
        vectors=np.array([point.vector for point in points], np.float32),
    )
