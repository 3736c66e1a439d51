"""Bulk writes beside live ones."""

import asyncio
import threading
from contextlib import closing

import pytest

from talkpoint_orchestrator.store.database import Database

pytestmark = pytest.mark.anyio


async def test_parts_share_a_transaction_until_another_write_waits(tmp_path):
    reached, go_on, log = threading.Event(), threading.Event(), []

    def work(connection, part):
        log.append((part, connection.get_transaction()))
        if part == 1:
            reached.set()
            assert go_on.wait(60)
        return part

    with closing(Database.open(f"sqlite:///{tmp_path}/test.sqlite")) as db:
        bulk = asyncio.create_task(db.write_parts(work, range(4)))
        await asyncio.to_thread(reached.wait)
        live = asyncio.create_task(db.write(work, "live"))
        await asyncio.sleep(0)
        go_on.set()
        assert await asyncio.gather(bulk, live) == [[0, 1, 2, 3], "live"]
    parts, transactions = zip(*log, strict=True)
    assert parts == (0, 1, "live", 2, 3)
    assert transactions[0] is transactions[1] is not transactions[3]
