"""What the gateway adds to a call, beside LiteLLM's proxy, on a stand-in that answers at once."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.speed import peers
from benchmarks.speed.load import KEY, Caller, Row, ads, sooner
from tests.support.llm import StandInLlm
from tests.support.servers import Server

CALLS = 300


def rows(folder: Path) -> Iterator[Row]:
    limits = {"llm_requests_per_minute": 10**5, "llm_tokens_per_minute": 10**6}
    with StandInLlm() as llm:
        direct, _ = _medians(urlsplit(llm.url).port or 80)
        with Server(folder, "llm-gateway", service_token=KEY, **llm.settings, **limits) as server:
            ours = _medians(server.port)
        with peers.litellm(llm.url) as port:
            theirs = _medians(port)
    yield sooner("Gateway overhead, miss, p50", ours[0] - direct, theirs[0] - direct, "LiteLLM")
    yield sooner("Gateway, hit, p50", ours[1], theirs[1], "LiteLLM")


def _medians(port: int) -> tuple[float, float]:
    """Of a request's first and second call."""
    caller = Caller(port, "/v1/chat/completions", KEY)
    bodies = [
        {"model": "stand-in", "messages": [{"role": "user", "content": text}]}
        for text in ads()[:CALLS]
    ]
    misses, hits = zip(*((caller.post(body), caller.post(body)) for body in bodies), strict=True)
    return median(misses), median(hits)
