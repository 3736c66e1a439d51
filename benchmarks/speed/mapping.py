"""The live path, through the orchestrator, against 200 arguments."""

import csv
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.speed import peers
from benchmarks.speed.load import WEB_EXPORT, Caller, Row, ads, faster, percentiles, sooner
from tests.support.servers import Server
from training import datasets

from talkpoint.client import Client
from talkpoint_core.contracts.api import Job
from talkpoint_core.presets import PRESETS

MPNET = PRESETS["paper"].base_model
ARGUMENTS = 200
SINGLES = 200


def new_project(client: Client, name: str) -> None:
    """A project with a catalogue of model-written claims."""
    pairs = datasets.load_claim_pairs(*sorted(datasets.WRITTEN.glob("subjects-*.jsonl")))
    client.put_project(name)
    client.add_arguments(name, [{"text": pair.claim} for pair in pairs[:ARGUMENTS]])


def rows(folder: Path) -> Iterator[Row]:
    texts = ads()
    singles = texts[2000 : 2000 + SINGLES]
    with Server(folder) as server:
        new_project(server.client, "live")
        mapping, storing = (Caller(server.port, f"/v1/projects/live/{r}") for r in ("map", "ads"))
        storing.post(_batch(texts[-16:], "warm"))
        idle = percentiles([storing.post(_batch([t], f"idle{n}")) for n, t in enumerate(singles)])
        rates = {}
        for route, caller, sent in [
            ("map", mapping, texts[:1000]),
            ("ads", storing, texts[1000:2000]),
        ]:
            new = len(sent) / caller.post(_batch(sent, "new"))
            embedded = _embedded(server)
            seen = 3 * len(sent) / sum(caller.post(_batch(sent, f"seen{n}")) for n in range(3))
            calls = f"{_embedded(server) - embedded} texts embedded"
            yield faster(f"`/{route}`, texts seen before ({calls})", seen, new, "new texts")
            rates[route] = new
        yield from _under_load(server, storing, idle, folder)

    library = peers.sentence_transformers(MPNET, texts[:96], [peers.DEFAULTS])[peers.DEFAULTS]
    yield faster("Bulk `/map`", rates["map"], library, "sentence-transformers, mpnet, defaults")
    with peers.infinity(MPNET) as port:
        caller = Caller(port, "/embeddings")
        caller.post({"model": MPNET, "input": texts[-4:]})
        theirs = percentiles([caller.post({"model": MPNET, "input": [text]}) for text in singles])
    for at, seconds in idle.items():
        yield sooner(f"One new ad through `/ads`, {at}", seconds, theirs[at], "Infinity, mpnet")


def _under_load(
    server: Server, storing: Caller, idle: dict[str, float], folder: Path
) -> Iterator[Row]:
    client, fresh = server.client, iter(enumerate(ads()[2200:5000]))

    def p95_during(job: Job) -> float:
        seconds = []
        while client.job(job.id).status in ("queued", "running"):
            number, text = next(fresh)
            seconds.append(storing.post(_batch([text], f"busy{number}")))
            time.sleep(0.05)
        return percentiles(seconds)["p95"]

    with (path := folder / "bulk.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(ads()[5000:9000])])
    new_project(client, "bulk")
    busy = p95_during(client.start_import("bulk", path))
    yield _slower("One ad during a bulk import, p95", busy, idle["p95"])
    client.put_project("discovery")
    client.wait(client.start_import("discovery", WEB_EXPORT))
    busy = p95_during(client.start_discovery("discovery"))
    yield _slower("One ad during a discovery, p95", busy, idle["p95"])


def _slower(case: str, busy: float, idle: float) -> Row:
    return sooner(case, busy, idle, "idle")._replace(ratio=f"{busy / idle:.1f} times as long")


def _batch(texts: Sequence[str], prefix: str) -> dict[str, object]:
    return {"ads": [{"id": f"{prefix}-{n}", "text": text} for n, text in enumerate(texts)]}


def _embedded(server: Server) -> int:
    lines = server.http.get("/metrics").text.splitlines()
    return round(sum(float(ln.split()[-1]) for ln in lines if 'source="model"' in ln))
