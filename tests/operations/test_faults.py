"""Services, stores and the LLM fail in the middle of a stream of ads and of a discovery."""

import json
import threading
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count

import httpx
import psycopg
import pytest
from tests.support.cluster import INTERNAL, eventually
from tests.support.llm import Reply, completion, echo, failure
from tests.support.servers import EXAMPLES, Server, discover_example, finish

CLAIM = "Wind farms bring good jobs to rural counties."
CALLS_BEFORE_THE_FAULT = 6
LLM_CONCURRENCY = 4


class Stream:
    """Sends ads that push CLAIM to the replicas in turn, and repeats a request that failed."""

    def __init__(self, servers, project):
        self.servers, self.project = servers, project
        self.acknowledged, self.failures = {}, []
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._send)

    def _send(self):
        for turn in count():
            if self._done.wait(0.1):
                return
            ad = {"id": f"ad-{len(self.acknowledged)}"}
            ad["text"] = f"{CLAIM} Read more at {self.project}.example/{ad['id']}"
            try:
                answer = self.servers[turn % len(self.servers)].http.post(
                    f"/v1/projects/{self.project}/ads",
                    json={"ads": [ad]},
                    headers={"Idempotency-Key": ad["id"]},
                )
            except httpx.TransportError:
                continue
            if answer.is_success:
                self.acknowledged[ad["id"]] = answer.json()["results"][0]["status"]
            else:
                self.failures.append(answer.status_code)

    def go_on(self, answers=3):
        before = len(self.acknowledged) + len(self.failures)
        eventually(lambda: len(self.acknowledged) + len(self.failures) >= before + answers)

    def __enter__(self):
        client = self.servers[0].client
        client.put_project(self.project)
        client.add_arguments(self.project, [{"text": CLAIM}])
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self._thread.join()

    def check(self):
        client = self.servers[0].client
        assert set(self.failures) <= {409, 503}
        assert set(self.acknowledged.values()) <= {"matched", "pending"}
        # Counts map nothing themselves, so this waits for the server's own catching up.
        eventually(lambda: client.arguments(self.project).ads_pending == 0)
        stored = [ad for ad in client.ads(self.project) if ad["id"] in self.acknowledged]
        assert sorted(ad["id"] for ad in stored) == sorted(self.acknowledged)
        assert {(ad["status"], len(ad["creatives"])) for ad in stored} == {("matched", 1)}


def catalogue_of(client, project):
    found = client.arguments(project)
    return found.catalogue_version, [(a.id, a.text, a.theme, a.ads) for a in found.arguments]


def repeats(llm):
    return sum(n - 1 for n in Counter(map(json.dumps, llm.requests)).values())


@contextmanager
def discovery_held_at_the_llm(client, llm, project):
    """Inside the block, some LLM calls are done and the next ones wait."""
    reached, go_on = threading.Event(), threading.Event()

    def answer(request):
        if len(llm.requests) > CALLS_BEFORE_THE_FAULT:
            reached.set()
            go_on.wait(120)
        return echo(request)

    llm.answer = answer
    client.put_project(project)
    finish(client, client.start_import(project, EXAMPLES / "ads.csv"))
    job = client.start_discovery(project)
    try:
        assert reached.wait(120)
        yield job
    finally:
        go_on.set()


@pytest.fixture(scope="module")
def undisturbed(cluster, redis, _stand_in):
    _stand_in.reset()
    redis.client.flushall()
    client = cluster.replicas["orchestrator"][0].client
    assert discover_example(client, "undisturbed")["arguments"] >= 15
    return catalogue_of(client, "undisturbed")


@pytest.fixture
def fronts(cluster, redis, undisturbed):
    """The orchestrators, with an empty LLM cache behind them."""
    redis.client.flushall()
    yield cluster.replicas["orchestrator"]
    for server in cluster.servers:
        if server.process.poll() is not None:
            server.spawn()
    for server in cluster.servers:
        server.wait()


@pytest.mark.parametrize("victim", [*INTERNAL, "redis", "postgres"])
def test_losing_all_of_one_service_loses_no_ad_and_changes_no_result(
    cluster, fronts, undisturbed, llm, victim, request
):
    client = fronts[0].client
    processes = cluster.replicas.get(victim) or [request.getfixturevalue(victim)]
    with Stream(fronts, f"stream-{victim}") as stream:
        with discovery_held_at_the_llm(client, llm, victim) as job:
            for process in processes:
                process.kill()
        try:
            stream.go_on(15)
            needed = victim in ("embedder", "mapper", "postgres")
            assert fronts[0].http.get("/readyz").status_code == (503 if needed else 200)
            if victim == "redis":
                assert cluster.replicas["llm-gateway"][0].http.get("/readyz").status_code == 503
        finally:
            processes[0].start()
        finish(client, job)
        stream.go_on()
    stream.check()
    assert ("pending" in stream.acknowledged.values()) == (victim in ("embedder", "mapper")) or (
        victim == "postgres"
    )
    assert catalogue_of(client, victim) == undisturbed
    # A gateway that dies takes with it the answers that had not reached it.
    assert repeats(llm) <= (LLM_CONCURRENCY if victim == "llm-gateway" else 0)


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_the_other_orchestrator_takes_a_discovery_over(cluster, fronts, undisturbed, llm, ending):
    with Stream(fronts, f"stream-{ending}") as stream:
        with discovery_held_at_the_llm(fronts[0].client, llm, ending) as job:
            [runner] = [one for one in fronts if _runs(cluster, one, job)]
            [other] = [one for one in fronts if one is not runner]
            getattr(runner, ending)()
        finish(other.client, job)
        stream.go_on()
    stream.servers = [other]
    stream.check()
    assert catalogue_of(other.client, ending) == undisturbed
    assert repeats(llm) == 0


def _runs(cluster, server, job):
    query = """SELECT uploads FROM replicas JOIN dbos.workflow_status ON executor_id = id
               WHERE workflow_uuid LIKE %s"""
    with psycopg.connect(cluster.database_url) as connection:
        [uploads] = connection.execute(query, [f"{job.id}%"]).fetchone()
    return uploads == (server.folder / "data/uploads/.id").read_text()


def test_an_llm_that_fails_in_every_way_changes_no_result(tmp_path, undisturbed, llm):
    def hang(request):
        time.sleep(3)
        return failure(500, "too_late")

    faults = [
        lambda _: failure(429, "rate_limit_exceeded", retry_after_ms="50"),
        lambda _: failure(500, "server_error"),
        lambda _: Reply(b"<html>Bad gateway"),
        lambda _: completion("Sure! Here is your JSON:"),
        hang,
    ]
    waiting, seen, lock = faults * 3, set(), threading.Lock()

    def answer(request):
        with lock:
            first = (prompt := json.dumps(request["messages"])) not in seen
            seen.add(prompt)
            reply = waiting.pop() if first and waiting else echo
        return reply(request)

    llm.answer = answer
    with Server(tmp_path, **llm.settings, llm_timeout_seconds=2) as server:
        discover_example(server.client, "p")
        assert not waiting
        assert catalogue_of(server.client, "p") == undisturbed


@pytest.mark.parametrize("damaged", [False, True], ids=["steps intact", "steps damaged"])
def test_one_process_resumes_a_discovery_after_a_kill(tmp_path, undisturbed, llm, damaged):
    with Server(tmp_path, **llm.settings) as server:
        with discovery_held_at_the_llm(server.client, llm, "p") as job:
            server.kill()
        if damaged:
            for file in tmp_path.glob("data/sql/jobs.sqlite*"):
                file.write_bytes(b"not a database" * 1000)
        finish(server.start().client, job)
        assert catalogue_of(server.client, "p") == undisturbed
        assert repeats(llm) <= LLM_CONCURRENCY
        assert ("is damaged" in server.log.read_text()) == damaged


def test_running_out_of_credit_pauses_a_job_that_any_replica_resumes(fronts, undisturbed, llm):
    first, second = (server.client for server in fronts)
    broke = failure(429, "insufficient_quota")
    llm.answer = lambda request: echo(request) if len(llm.requests) < 8 else broke
    first.put_project("credit")
    finish(first, first.start_import("credit", EXAMPLES / "ads.csv"))
    job = first.wait(first.start_discovery("credit"))
    assert (job.status, "out of credit" in job.error) == ("paused", True)
    llm.answer = echo
    result = finish(second, second.resume(job.id))
    assert catalogue_of(first, "credit") == undisturbed
    assert result["llm_usage"]["calls"] == len(set(map(json.dumps, llm.requests)))


def test_sigterm_lets_a_request_end_first(tmp_path, llm):
    with Server(tmp_path, "llm-gateway", **llm.settings) as gateway:

        def answer(request):
            gateway.process.terminate()
            time.sleep(0.5)
            return echo(request)

        llm.answer = answer
        chat = {"messages": [{"role": "user", "content": "Hello"}]}
        assert gateway.http.post("/v1/chat/completions", json=chat).status_code == 200
        assert gateway.process.wait(60) == 0
