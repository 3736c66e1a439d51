"""Labelled texts as a project: a codebook, stored ads, and the truth about each pair."""

import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from tests.support.servers import Server
from training import datasets

from talkpoint.client import Client
from talkpoint_core.contracts.api import MAX_BATCH

Flags = NDArray[np.bool_]


@contextmanager
def serving() -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder, Server(folder, watch_seconds=0) as server:
        yield server.client


@dataclass(frozen=True)
class Labelled:
    """An ad's id is its row in `truth`, and an argument's id is its column."""

    name: str
    arguments: list[str]
    texts: list[str]
    truth: Flags

    @classmethod
    def climate_obstruction(cls) -> Self:
        arguments, ads = datasets.load_climate_obstruction()
        truth = np.array([[id_ in ad.arguments for id_ in arguments] for ad in ads])
        return cls("Climate obstruction", list(arguments.values()), [ad.text for ad in ads], truth)

    @classmethod
    def argkp(cls, topics: Sequence[datasets.Topic], name: str = "ArgKP dev") -> Self:
        """An undecided pair counts as a no."""
        every = [statement for topic in topics for statement in topic.statements]
        points = [one for one in every if one.is_key_point]
        texts = [one for one in every if not one.is_key_point]
        truth = np.array([[bool(p.arguments & t.arguments) for p in points] for t in texts])
        return cls(name, [one.text for one in points], [one.text for one in texts], truth)

    def new_project(self, client: Client, rows: Sequence[int], *, codebook: bool = True) -> str:
        project = client.put_project(uuid.uuid4().hex).name
        if codebook:
            edits = [{"op": "add", "id": str(n), "text": t} for n, t in enumerate(self.arguments)]
            client.edit(project, edits, 0)
        self.store(client, project, rows)
        return project

    def store(self, client: Client, project: str, rows: Sequence[int]) -> None:
        for batch in self._ads(rows):
            client.add_ads(project, batch)

    def judge(self, client: Client, project: str, rows: Sequence[int]) -> None:
        labels = [
            {"ad_id": str(row), "argument_ids": list(map(str, np.flatnonzero(self.truth[row])))}
            for row in rows
        ]
        client.judge(project, labels=labels)

    def matched(
        self, client: Client, project: str, rows: Sequence[int], ids: Sequence[str] = ()
    ) -> Flags:
        """The mapper's answers, with no judgement laid over them."""
        ids = ids or list(map(str, range(len(self.arguments))))
        results = (one for ads in self._ads(rows) for one in client.map(project, ads)["results"])
        found = ({match["argument_id"] for match in one["matches"]} for one in results)
        return np.array([[id_ in pushed for id_ in ids] for pushed in found])

    def _ads(self, rows: Sequence[int]) -> Iterator[list[dict[str, str]]]:
        for start in range(0, len(rows), MAX_BATCH):
            yield [{"id": str(n), "text": self.texts[n]} for n in rows[start : start + MAX_BATCH]]
