"""Typed clients of the four services behind the orchestrator."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from pydantic import BaseModel

from talkpoint_core.contracts import clusterer, embedder, gateway, mapper
from talkpoint_core.errors import EncoderChanged, Unavailable
from talkpoint_core.presets import PresetName
from talkpoint_core.replicas import Replicas
from talkpoint_core.vectors import Matrix

Answer = TypeVar("Answer", bound=BaseModel)

TEXTS_PER_CALL = 128
CHARACTERS_PER_CALL = 200_000  # so that one caller's long texts cannot fill an embedder's queue


@dataclass(frozen=True)
class ServiceClient:
    replicas: Replicas

    async def check_ready(self) -> None:
        await self.replicas.call("GET", "/readyz")

    async def ask(self, path: str, answer: type[Answer], body: BaseModel | None = None) -> Answer:
        content = await self.replicas.call("POST" if body else "GET", path, body)
        return answer.model_validate_json(content)


class EmbedderClient(ServiceClient):
    async def fingerprint(self, preset: PresetName) -> str:
        """The encoder that every replica has. While they differ, no catalogue changes its own."""
        request = embedder.EmbedRequest(preset=preset, texts=[], passages=False)
        found = {answer.fingerprint for answer in await self._ask_each(request)}
        if len(found) > 1:
            raise Unavailable("The embedders have different encoders. Finish their upgrade.")
        return found.pop()

    async def passages(
        self, preset: PresetName, fingerprint: str, texts: Sequence[str], *, passages: bool
    ) -> list[embedder.Passages]:
        """Embed any number of texts on all replicas, with the encoder of that fingerprint."""
        slots = asyncio.Semaphore(2 * len(self.replicas))

        async def embed(batch: list[str]) -> list[embedder.Passages]:
            async with slots:
                request = embedder.EmbedRequest(preset=preset, texts=batch, passages=passages)
                return await self._embed(fingerprint, request)

        parts = await asyncio.gather(*map(embed, _calls(texts)))
        return [text for part in parts for text in part]

    async def vectors(self, preset: PresetName, fingerprint: str, texts: Sequence[str]) -> Matrix:
        """One vector a text."""
        embedded = await self.passages(preset, fingerprint, texts, passages=False)
        rows = [text.vectors for text in embedded]
        return np.concatenate(rows) if rows else np.empty((0, 0), np.float32)

    async def _embed(
        self, fingerprint: str, request: embedder.EmbedRequest
    ) -> list[embedder.Passages]:
        answers = [await self.ask("/v1/passages", embedder.Embedded, request)]
        if answers[0].fingerprint != fingerprint and len(self.replicas) > 1:
            answers = await self._ask_each(request)  # during an upgrade, another may still have it
        for answer in answers:
            if answer.fingerprint == fingerprint:
                return answer.texts
        raise EncoderChanged("The encoder changed during this work. Start it again.")

    async def _ask_each(self, request: embedder.EmbedRequest) -> list[embedder.Embedded]:
        answers = await self.replicas.call_each("POST", "/v1/passages", request)
        return [embedder.Embedded.model_validate_json(answer) for answer in answers]


class ClustererClient(ServiceClient):
    async def claim_examples(self) -> list[str]:
        return (await self.ask("/v1/claim-examples", clusterer.ClaimExamples)).texts

    async def cluster(self, request: clusterer.ClusterRequest) -> list[clusterer.Cluster]:
        return (await self.ask("/v1/clusters", clusterer.Clusters, request)).clusters

    async def extract(self, request: clusterer.ExtractRequest) -> list[clusterer.Quote | None]:
        return (await self.ask("/v1/extractions", clusterer.Extracted, request)).quotes

    async def merges(self, request: clusterer.MergeRequest) -> list[clusterer.MergeCandidate]:
        return (await self.ask("/v1/merge-candidates", clusterer.MergeCandidates, request)).merges

    async def themes(self, request: clusterer.ThemeRequest) -> list[clusterer.Theme]:
        return (await self.ask("/v1/themes", clusterer.Themes, request)).themes


class GatewayClient(ServiceClient):
    async def writer(self) -> gateway.Writer:
        return await self.ask("/v1/writer", gateway.Writer)

    async def write(self, request: gateway.WriteRequest) -> gateway.Written:
        return await self.ask("/v1/arguments", gateway.Written, request)

    async def same_argument(self, request: gateway.CompareRequest) -> bool:
        return (await self.ask("/v1/comparisons", gateway.Compared, request)).same

    async def name_theme(self, request: gateway.NameRequest) -> str:
        return (await self.ask("/v1/theme-names", gateway.Named, request)).name

    async def usage(self, run_id: str) -> gateway.Usage:
        return await self.ask(f"/v1/usage/{run_id}", gateway.Usage)


class MapperClient(ServiceClient):
    async def build(self, name: str, index: mapper.Index) -> None:
        await self.replicas.call_each("PUT", f"/v1/indexes/{name}", index)

    async def drop(self, name: str) -> None:
        await self.replicas.call_each("DELETE", f"/v1/indexes/{name}")

    async def search(self, name: str, request: mapper.SearchRequest) -> list[list[mapper.Hit]]:
        return (await self.ask(f"/v1/indexes/{name}/searches", mapper.Found, request)).hits


def _calls(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    characters = 0
    for text in texts:
        if len(batch) == TEXTS_PER_CALL or characters > CHARACTERS_PER_CALL:
            yield batch
            batch, characters = [], 0
        batch.append(text)
        characters += len(text)
    if batch:
        yield batch
