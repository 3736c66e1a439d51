"""Import, discover, map and restart: in one process, and as separate services."""

import csv
import io
from contextlib import ExitStack

import pytest
from tests.support.cluster import metric
from tests.support.llm import StandInLlm
from tests.support.servers import EXAMPLES, Server, discover_example, finish


def start_services(stack, folder, llm):
    names = ["embedder", "embedder", "clusterer", "llm-gateway", "mapper"]
    servers = [Server(folder, name, service_token="s3cret", **llm).spawn() for name in names]
    for server in servers:
        stack.callback(server.stop)
    urls = {}
    for server in servers:
        urls.setdefault(f"{server.service.replace('-', '_')}_url", []).append(server.wait().url)
    settings = {name: ",".join(found) for name, found in urls.items()}
    return Server(folder, "orchestrator", service_token="s3cret", **settings), servers[:2]


@pytest.mark.parametrize("separate", [False, True], ids=["one process", "separate services"])
def test_discovers_maps_and_maps_again_after_a_restart_without_the_llm(tmp_path, separate):
    with ExitStack() as stack:
        with StandInLlm() as llm:
            if separate:
                server, embedders = start_services(stack, tmp_path, llm.settings)
            else:
                server, embedders = Server(tmp_path, **llm.settings), []
            client = stack.enter_context(server).client
            found = discover_example(client, "p")
            assert found["writer"] == "stand-in"
            assert found["llm_usage"]["calls"] == len(llm.requests) > 10

            catalogue = client.arguments("p")
            again = finish(client, client.start_discovery("p"))
            assert again["llm_usage"]["calls"] == 0
            assert client.arguments("p") == catalogue

        assert len(catalogue.arguments) >= 15
        assert catalogue.ads_matched > 100
        assert catalogue.ads_pending == 0
        exported = server.http.get("/v1/projects/p/exports/matches.csv").text
        with (EXAMPLES / "ads.csv").open(encoding="utf-8", newline="") as file:
            ids = {row["id"] for row in csv.DictReader(file)}
        assert {row["ad_id"] for row in csv.DictReader(io.StringIO(exported))} == ids
        for embedder in embedders:
            embedder.http.headers["Authorization"] = "Bearer s3cret"
            assert metric(embedder, "talkpoint_embedder_texts_total", source="model") > 100

        stored = client.ad("p", "syn-0001")
        server.kill()
        server.start()
        assert client.arguments("p") == catalogue
        assert client.ad("p", "syn-0001") == stored
        top = max(catalogue.arguments, key=lambda argument: argument.ads)
        new_ad = {"id": "new", "text": f"Hello neighbours!\n{top.text}\nChip in today."}
        [result] = client.add_ads("p", [new_ad])["results"]
        assert result["matches"][0]["argument_id"] == top.id
        assert result["matches"][0]["evidence"]["text"] == top.text
