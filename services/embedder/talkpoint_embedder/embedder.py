"""The service's state: each preset's encoder, loaded at first use, and the queue they share."""

import asyncio
from collections.abc import Sequence
from itertools import islice

from talkpoint_core.contracts.embedder import Embedded, Passages
from talkpoint_core.presets import PRESETS, PresetName
from talkpoint_embedder.batcher import Batcher
from talkpoint_embedder.checkpoint import Checkpoint
from talkpoint_embedder.encoder import Encoded, Encoder
from talkpoint_embedder.kernels import Hardware
from talkpoint_embedder.passages import compose, cut

# A request of at most this many texts and characters is live: someone waits for it.
LIVE_TEXTS = 8
LIVE_CHARACTERS = 20_000


class Embedder:
    def __init__(self, hardware: Hardware, batcher: Batcher) -> None:
        self.batcher = batcher
        self._hardware = hardware
        self._encoders: dict[PresetName, Encoder] = {}
        self._loading = asyncio.Lock()

    async def encoder(self, preset: PresetName) -> Encoder:
        if preset not in self._encoders:
            async with self._loading:
                if preset not in self._encoders:
                    self._encoders[preset] = await asyncio.to_thread(self._load, preset)
        return self._encoders[preset]

    async def vectors(self, preset: PresetName, texts: Sequence[str]) -> list[Encoded]:
        """One vector a text, of as much of it as the model reads."""
        return await self.batcher.embed(await self.encoder(preset), texts, live=_is_live(texts))

    async def embed(self, preset: PresetName, texts: Sequence[str], *, passages: bool) -> Embedded:
        encoder = await self.encoder(preset)
        if passages:
            embedded = await self._passages(encoder, texts)
        else:
            embedded = [
                Passages(spans=[(0, one.characters)], quotable_from=0, vectors=one.vector[None])
                for one in await self.vectors(preset, texts)
            ]
        return Embedded(fingerprint=encoder.fingerprint, texts=embedded)

    async def _passages(self, encoder: Encoder, texts: Sequence[str]) -> list[Passages]:
        live = _is_live(texts)
        cuts = list(map(cut, texts)) if live else await asyncio.to_thread(list, map(cut, texts))
        pairs = list(zip(texts, cuts, strict=True))
        pieces = [text[start:end] for text, spans in pairs for start, end in spans]
        encoded = iter(await self.batcher.embed(encoder, pieces, live=live))
        return [compose(text, spans, list(islice(encoded, len(spans)))) for text, spans in pairs]

    def _load(self, preset: PresetName) -> Encoder:
        return Encoder.from_checkpoint(Checkpoint.from_preset(PRESETS[preset]), self._hardware)


def _is_live(texts: Sequence[str]) -> bool:
    return len(texts) <= LIVE_TEXTS and sum(map(len, texts)) <= LIVE_CHARACTERS
