import asyncio
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from talkpoint_core.errors import Overloaded
from talkpoint_core.presets import PRESETS
from talkpoint_embedder.batcher import Batcher
from talkpoint_embedder.checkpoint import Checkpoint
from talkpoint_embedder.encoder import Encoder
from talkpoint_embedder.kernels import Hardware

pytestmark = pytest.mark.anyio


class Gated:
    """The real transformer, held at a gate, with a record of the batches it finished."""

    def __init__(self, transformer):
        self.transformer = transformer
        self.entered, self.gate = threading.Semaphore(0), threading.Event()
        self.finished = []
        self.error = None

    def __call__(self, sequences, pause):
        self.entered.release()
        assert self.gate.wait(60)
        if self.error:
            raise self.error
        states = self.transformer(sequences, pause)
        self.finished.append(len(sequences))
        return states


@pytest.fixture(scope="module")
def real():
    return Encoder.from_checkpoint(Checkpoint.from_preset(PRESETS["default"]), Hardware.detect())


@pytest.fixture
def gated(real):
    return Gated(real.transformer)


@pytest.fixture
def embed(real, gated):
    encoder = replace(real, transformer=gated)
    batcher = Batcher(queue_characters=1000, cache_bytes=2**20, cores=1, bulk_workers=1)
    with closing(batcher):
        yield lambda *texts: asyncio.create_task(batcher.embed(encoder, texts, live=len(texts) < 9))
        gated.gate.set()


async def hold(gated, task):
    await asyncio.to_thread(gated.entered.acquire)
    return task


async def test_joins_requests_that_wait_and_embeds_each_text_once(embed, gated):
    first = await hold(gated, embed("first"))
    waiting = [embed(text) for text in ["a", "b", "a", "first", "c"]]
    await asyncio.sleep(0)
    gated.gate.set()
    answers = await asyncio.gather(first, *waiting)
    assert gated.finished == [1, 3]
    assert np.array_equal(answers[1][0].vector, answers[3][0].vector)


async def test_cached_and_new_texts_keep_their_places(embed, gated, real):
    gated.gate.set()
    await embed("cached")
    texts = ["a new and rather longer text", "cached", "new", "cached"]
    expected = real.encode(real.tokenize(texts), lambda: None)
    for got, wanted in zip(await embed(*texts), expected, strict=True):
        assert got.vector @ wanted.vector > 0.999
    assert gated.finished == [1, 2]


async def test_a_live_request_passes_a_bulk_batch_that_has_begun(embed, gated):
    bulk = await hold(gated, embed(*(f"ad {number}" for number in range(20))))
    live = await hold(gated, embed("live"))
    gated.gate.set()
    await asyncio.gather(bulk, live)
    assert gated.finished == [1, 20]


async def test_a_full_queue_refuses_bulk_work_but_not_a_live_request(embed, gated):
    texts = [f"{number} {'x' * 40}" for number in range(40)]
    bulk = await hold(gated, embed(*texts[:20]))
    with pytest.raises(Overloaded):
        await embed(*texts[20:])
    live = await hold(gated, embed("live"))
    gated.gate.set()
    await asyncio.gather(bulk, live)
    assert len(await embed(*texts[20:])) == 20


async def test_a_failure_reaches_the_caller_and_is_not_remembered(embed, gated):
    gated.error = RuntimeError("out of memory")
    gated.gate.set()
    with pytest.raises(RuntimeError, match="out of memory"):
        await embed("text")
    gated.error = None
    assert len(await embed("text")) == 1


async def test_texts_whose_request_has_left_are_not_embedded(embed, gated):
    first = await hold(gated, embed("one"))
    left, stays = embed("two", "three"), embed("three")
    await asyncio.sleep(0)
    left.cancel()
    await asyncio.gather(left, return_exceptions=True)
    gated.gate.set()
    await asyncio.gather(first, stays)
    assert gated.finished == [1, 1]
