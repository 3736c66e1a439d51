"""Real ads, and a light HTTP caller that leaves the cores to the server it times."""

import http.client
import re
import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
from tests.support.servers import Server
from training.datasets import data_folder, load_us_ads

WEB_EXPORT = data_folder() / "exports" / "meta-web-export.zip"
KEY = f"sk-{secrets.token_hex(32)}"  # LiteLLM needs one, so both gateways get it

ads = cache(load_us_ads)


class Row(NamedTuple):
    case: str
    ours: str
    theirs: str
    ratio: str


def faster(case: str, ours: float, theirs: float, peer: str) -> Row:
    """Compare two rates in ads a second."""
    return Row(case, f"{ours:,.0f} ads/s", f"{peer}: {theirs:,.1f}", f"{ours / theirs:.1f}x")


def sooner(case: str, ours: float, theirs: float, peer: str) -> Row:
    """Compare two times in seconds."""
    scale, unit = (1, "s") if max(ours, theirs) > 1 else (1000, "ms")
    shown = f"{ours * scale:.1f} {unit}", f"{peer}: {theirs * scale:.1f} {unit}"
    return Row(case, *shown, f"{theirs / ours:.2f}x")


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def peak_memory(server: Server) -> str:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    kilobytes = int(re.findall(r"VmHWM:\s+(\d+)", status)[0])
    return f"peak memory {kilobytes / 2**20:.2f} GiB"


def percentiles(seconds: Sequence[float]) -> dict[str, float]:
    return {f"p{at}": float(np.percentile(seconds, at)) for at in (50, 95)}


class Caller:
    """Posts JSON to one route, over a kept-alive connection for each thread."""

    def __init__(self, port: int, path: str, key: str | None = None) -> None:
        self._headers = {"Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"
        self._port = port
        self._path = path
        self._local = threading.local()

    def post(self, body: Any) -> float:
        """Seconds until the whole answer is read."""
        if not hasattr(self._local, "connection"):
            self._local.connection = http.client.HTTPConnection("127.0.0.1", self._port)
        connection, content = self._local.connection, orjson.dumps(body)
        began = time.perf_counter()
        connection.request("POST", self._path, content, self._headers)
        response = connection.getresponse()
        answer = response.read()
        seconds = time.perf_counter() - began
        if response.status != 200 or b'"status":"pending"' in answer:
            raise RuntimeError(f"{self._path} answered {response.status}: {answer[:300]!r}")
        return seconds

    def post_together(self, bodies: Iterable[Any], callers: int) -> float:
        with ThreadPoolExecutor(callers) as pool:
            return timed(lambda: list(pool.map(self.post, bodies)))
