"""Offers a server five times its capacity, and then lets it recover.

    python -m benchmarks.overload [--seconds 60] [--batch 20]

Every sentence of every ad is new, so none is answered from a cache.
"""

import argparse
import asyncio
import csv
import tempfile
import time
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import median

import orjson
import psutil
from tests.support.servers import EXAMPLES, Server, discover_example

from talkpoint_core.sentences import split_sentences

OVERLOAD = 5
CAPACITY_SECONDS = 8
MOST_REQUESTS = 200_000


class Sender:
    """Plain sockets: an HTTP client library would take more CPU than the server's refusals."""

    def __init__(self, server: Server, batch: int) -> None:
        with (EXAMPLES / "ads.csv").open(encoding="utf-8", newline="") as file:
            self._texts = [row["text"] for row in csv.DictReader(file) if row["text"]]
        self._port, self._batch, self._numbers = server.port, batch, count()
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self.seconds: dict[int, list[float]] = defaultdict(list)  # by status

    async def send(self) -> None:
        numbers = [next(self._numbers) for _ in range(self._batch)]
        ads = [{"id": f"n{n}", "text": self._text(n)} for n in numbers]
        body, began = orjson.dumps({"ads": ads}), time.perf_counter()
        line = self._idle.pop() if self._idle else await asyncio.open_connection(*self.address)
        reader, writer = line
        writer.write(
            b"POST /v1/projects/p/ads HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        self.seconds[int(head.split()[1])].append(time.perf_counter() - began)
        self._idle.append(line)

    def _text(self, number: int) -> str:
        text = self._texts[number % len(self._texts)]
        return "\n".join(f"{number} {text[start:end]}" for start, end in split_sentences(text))

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", self._port

    async def keep_busy(self, seconds: float) -> float:
        """Return the requests a second that 16 callers get, each waiting for its answer."""
        began, before = time.perf_counter(), len(self.seconds[200])

        async def call() -> None:
            while time.perf_counter() < began + seconds:
                await self.send()

        await asyncio.gather(*(call() for _ in range(16)))
        return (len(self.seconds[200]) - before) / (time.perf_counter() - began)

    async def offer(self, rate: float, seconds: float) -> None:
        """Send at this rate, whatever the server answers."""
        began = time.perf_counter()
        async with asyncio.TaskGroup() as requests:
            for number in range(min(int(rate * seconds), MOST_REQUESTS)):
                await asyncio.sleep(began + number / rate - time.perf_counter())
                requests.create_task(self.send())


async def measure(server: Server, seconds: int, batch: int) -> int:
    """Return how many ads were stored."""
    process, sender = psutil.Process(server.process.pid), Sender(server, batch)
    stored, cpu = server.client.project("p").ads, sum(process.cpu_times()[:2])
    capacity = await sender.keep_busy(CAPACITY_SECONDS)
    per_ad = (sum(process.cpu_times()[:2]) - cpu) / (len(sender.seconds[200]) * batch)
    print(f"Capacity: {capacity * batch:.0f} ads a second, {1000 * per_ad:.1f} ms of CPU an ad")

    acknowledged = len(sender.seconds.pop(200))
    overload, megabytes = asyncio.create_task(sender.offer(OVERLOAD * capacity, seconds)), []
    while not overload.done():
        megabytes.append(process.memory_info().rss // 2**20)
        await asyncio.wait([overload], timeout=seconds / 6)
    await overload
    for status, times in sorted(sender.seconds.items()):
        print(f"HTTP {status}: {len(times)} answers, median {1000 * median(times):.0f} ms")
    print(f"Memory in MB, every {seconds / 6:.0f} s: {megabytes}")

    acknowledged += len(sender.seconds[200])
    sender.seconds.clear()
    after = await sender.keep_busy(CAPACITY_SECONDS)
    print(f"Afterwards: {after * batch:.0f} ads a second, statuses {sorted(sender.seconds)}")
    acknowledged += len(sender.seconds[200])
    new, pending = server.client.project("p").ads - stored, server.client.arguments("p").ads_pending
    print(f"Ads: {acknowledged * batch} acknowledged, {new} stored, {pending} pending")
    return new


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--batch", type=int, default=20, help="ads a request")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder) as server:
            discover_example(server.client, "p")
            before = server.client.project("p").ads
            ads = before + asyncio.run(measure(server, options.seconds, options.batch))
        size = Path(folder, "data/sql/talkpoint.sqlite").stat().st_size
        print(f"Storage: {size / ads / 1000:.1f} kB an ad")


if __name__ == "__main__":
    main()
