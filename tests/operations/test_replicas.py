"""Two replicas of each service on Postgres and Redis act as one server."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from tests.support.cluster import eventually, metric
from tests.support.llm import echo, failure
from tests.support.servers import EXAMPLES, Server, finish, free_port

from talkpoint_core import replicas
from talkpoint_core.errors import Unavailable

CLAIMS = ["Wind farms bring good jobs to rural counties.", "Vaccines keep our children safe."]


def chat(gateway, text, timeout=60, **fields):
    body = {"messages": [{"role": "user", "content": text}], **fields}
    return gateway.http.post("/v1/chat/completions", json=body, timeout=timeout)


def test_every_replica_takes_part_in_the_main_job(cluster, redis, llm):
    redis.client.flushall()
    first, second = (server.client for server in cluster.replicas["orchestrator"])
    first.put_project("main")
    # Each upload lies on one replica's disk, and the discovery must wait for both.
    imports = [second.start_import("main", EXAMPLES / "ads.csv")]
    imports.append(first.start_import("main", EXAMPLES / "new-ads.csv"))
    found = finish(second, first.start_discovery("main"))
    assert sum(finish(first, job)["new"] for job in imports) == first.project("main").ads > 300
    assert found["llm_usage"]["calls"] == len(llm.requests) > 10
    assert finish(first, second.start_discovery("main"))["llm_usage"]["calls"] == 0
    assert first.arguments("main") == second.arguments("main")
    assert first.arguments("main").ads_matched > 100
    busiest = {"embedder": "/v1/passages", "llm-gateway": "/v1/arguments"}
    busiest |= {"mapper": "/v1/indexes/{name}/searches", "clusterer": "/v1/clusters"}
    for name, route in busiest.items():
        counts = [
            metric(server, "talkpoint_request_seconds_count", route=route)
            for server in cluster.replicas[name]
        ]
        assert sum(counts) > 0 if name == "clusterer" else min(counts) > 0, name
    eventually(lambda: not list(cluster.folder.glob("*/data/uploads/[!.]*")))


def test_a_key_and_its_revocation_reach_the_other_replica(cluster):
    first, second = cluster.replicas["orchestrator"]
    key = first.client.create_key("admin")
    headers = {"Authorization": f"Bearer {key.secret}"}
    eventually(lambda: second.http.get("/v1/projects").status_code == 401)
    assert second.http.delete(f"/v1/keys/{key.id}", headers=headers).status_code == 200
    eventually(lambda: first.http.get("/v1/projects").status_code == 200)


def test_swapping_the_catalogue_under_load_fails_no_request_and_mixes_no_versions(cluster):
    clients = [server.client for server in cluster.replicas["orchestrator"]]
    clients[0].put_project("swap")
    clients[0].add_arguments("swap", [{"text": CLAIMS[0]}])
    done = threading.Event()

    def load(worker):
        answers, client = [], clients[worker % 2]
        while not done.is_set() and len(answers) < 2000:
            ads = [{"id": f"{worker}-{len(answers)}-{n}", "text": CLAIMS[0]} for n in range(3)]
            ads[2]["text"] += f" Join us, neighbour {len(answers)}."
            if worker < 2:
                answers.append(client.add_ads("swap", ads))
            else:
                answers.append(client.map("swap", ads, min_similarity=-1, top_k=100))
        return answers

    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(load, worker) for worker in range(4)]
        try:
            for n in range(12):
                clients[n % 2].add_arguments("swap", [{"text": f"Bus line {n} must stay open."}])
        finally:
            done.set()
    stored, mapped = ([a for one in half for a in one.result()] for half in (loads[:2], loads[2:]))
    assert {result["status"] for answer in stored for result in answer["results"]} == {"matched"}
    assert len({answer["catalogue_version"] for answer in mapped}) > 2
    for answer in mapped:  # version N has N arguments, and every ad was asked for all of them
        assert {len(one["matches"]) for one in answer["results"]} == {answer["catalogue_version"]}


@pytest.mark.parametrize(
    ("limit", "calls"), [({"llm_requests_per_minute": 6}, 6), ({"llm_tokens_per_minute": 4500}, 4)]
)
def test_two_gateways_keep_to_one_rate_limit(tmp_path, redis, llm, limit, calls):
    redis.client.flushall()
    with ExitStack() as stack:
        settings = llm.settings | limit | {"redis_url": redis.url}
        gateways = [Server(tmp_path / name, "llm-gateway", **settings).spawn() for name in "ab"]
        for gateway in gateways:
            stack.callback(gateway.kill)
        for gateway in gateways:
            assert chat(gateway.wait(), gateway.url, max_tokens=1000).status_code == 200

        def ask(n):
            with suppress(httpx.ReadTimeout):
                chat(gateways[n % 2], f"Question {n}", timeout=2, max_tokens=1000)

        list(stack.enter_context(ThreadPoolExecutor(20)).map(ask, range(20)))
        eventually(lambda: len(llm.requests) >= calls)
        waiting = [metric(gateway, "talkpoint_llm_queue_requests") for gateway in gateways]
        assert (len(llm.requests), min(waiting) > 0) == (calls, True)
    redis.client.flushall()


def test_two_gateways_share_a_call_in_flight_and_a_budget(cluster, llm):
    gateways = cluster.replicas["llm-gateway"]
    llm.answer = lambda request: threading.Event().wait(0.3) or echo(request)

    def write(n):
        run = {"id": "shared-budget", "budget": {"tokens": 2000}}
        body = {"run": run, "theme": None, "exemplars": [f"{CLAIMS[0]} {n}"], "summarise": False}
        return gateways[n % 2].http.post("/v1/arguments", json=body).status_code

    with ThreadPoolExecutor(16) as pool:
        same = list(pool.map(lambda n: chat(gateways[n % 2], "The same").json(), range(8)))
        assert (len(llm.requests), same) == (1, same[:1] * 8)
        statuses = list(pool.map(write, range(24)))
    usage = gateways[0].http.get("/v1/usage/shared-budget").json()
    assert set(statuses) == {200, 402}
    assert usage["calls"] == statuses.count(200) == len(llm.requests) - 1
    assert usage["prompt_tokens"] + usage["completion_tokens"] <= 2000


def test_a_retry_after_holds_back_the_other_gateway_too(cluster, redis, llm):
    first, second = cluster.replicas["llm-gateway"]
    llm.script = [failure(429, "rate_limit_exceeded", retry_after="2")]
    still_paused = []
    llm.answer = lambda request: still_paused.append(paused()) or echo(request)

    def paused():
        return redis.client.exists("talkpoint:paused")

    with ThreadPoolExecutor() as pool:
        told = pool.submit(chat, first, "Told to wait")
        eventually(paused)
        assert chat(second, "Not told").status_code == told.result().status_code == 200
    assert still_paused == [0, 0]


def test_embedders_that_differ_during_an_upgrade_make_no_new_version(cluster, tmp_path):
    old = cluster.replicas["embedder"][0]

    class Upgraded(BaseHTTPRequestHandler):
        def do_POST(self):
            sent = self.rfile.read(int(self.headers["Content-Length"]))
            headers = {"Content-Type": "application/json"}
            answer = old.http.post(self.path, content=sent, headers=headers).content
            self.send_response(200)
            self.end_headers()
            self.wfile.write(answer.replace(b'"fingerprint":"', b'"fingerprint":"new-'))

        def log_message(self, *_):
            pass

    port = free_port()
    both = f"{old.url},http://127.0.0.1:{port}"
    with cluster.orchestrator(tmp_path, embedder_url=both) as server:
        server.client.put_project("p")
        server.client.add_arguments("p", [{"text": CLAIMS[0]}])
        with ThreadingHTTPServer(("127.0.0.1", port), Upgraded) as upgraded:
            threading.Thread(target=upgraded.serve_forever, daemon=True).start()
            eventually(lambda: server.http.put("/v1/projects/p").status_code == 503, 20)
            ads = [{"id": str(n), "text": f"{CLAIMS[0]} {n}"} for n in range(8)]
            answers = [server.client.add_ads("p", [ad]) for ad in ads]
            upgraded.shutdown()
    assert {(a["catalogue_version"], a["results"][0]["status"]) for a in answers} == {
        (1, "matched")
    }


@pytest.mark.anyio
async def test_calls_spread_over_every_address_of_a_name_as_it_is_scaled(monkeypatch):
    """Compose and Kubernetes give a scaled service one name with several addresses."""
    port, addresses = free_port(), ["127.0.0.1"]
    real = socket.getaddrinfo

    def resolve(host, *args, **kwargs):
        hosts = addresses if host in ("embedder", b"embedder") else [host]
        return [found for one in hosts for found in real(one, *args, **kwargs)]

    async def answer_with_own_address(reader, writer):
        address = writer.get_extra_info("sockname")[0].encode()
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n" + address)

    four = [f"127.0.0.{n}" for n in (1, 2, 3, 4)]
    try:
        server = await asyncio.start_server(answer_with_own_address, four, port)
    except OSError:
        pytest.skip("this machine has one loopback address")
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(replicas, "LOOKUP_SECONDS", 0)
    pool = replicas.Replicas.from_urls("embedder", f"http://embedder:{port}", None)
    async with aclosing(pool):
        assert await pool.call("GET", "/") == b"127.0.0.1"
        addresses[:] = four
        answers = [(await pool.call("GET", "/")).decode() for _ in range(20)]
        assert sorted(answers) == sorted(four * 5)
    server.close()
    with pytest.raises(Unavailable, match="The embedder did not answer"):
        await pool.call("GET", "/")
