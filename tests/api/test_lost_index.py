"""A mapper whose index another replica drops again and again."""

from types import SimpleNamespace

import numpy as np
import pytest

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.errors import IndexMissing, Unavailable
from talkpoint_orchestrator.matching import Search, search
from talkpoint_orchestrator.records import Unit

pytestmark = pytest.mark.anyio

UNIT = Unit("c", None)


class ForgetfulMapper:
    def __init__(self, losses):
        self.losses = losses

    async def build(self, name, index):
        self.losses -= 1

    async def search(self, name, request):
        if self.losses:
            raise IndexMissing(name)
        return [[] for _ in request.queries]


async def search_after(losses):
    catalogue = SimpleNamespace(fingerprint="f", top_k=1, index_name="i", index=None)
    passages = Passages(spans=[(0, 1)], quotable_from=0, vectors=np.ones((1, 2), np.float32))
    rt = SimpleNamespace(mapper=ForgetfulMapper(losses))
    return await search(rt, catalogue, [UNIT], {"c": passages}, Search())


async def test_an_index_that_is_dropped_just_after_it_was_built_is_built_again():
    assert await search_after(losses=3) == {UNIT: []}


async def test_an_index_that_never_stays_is_an_error_worth_retrying():
    with pytest.raises(Unavailable):
        await search_after(losses=100)
