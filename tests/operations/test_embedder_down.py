from tests.support.servers import EXAMPLES, Server, finish

CLAIM = "Wind farms create good jobs in rural counties."


def test_exports_and_imports_need_no_embedder(tmp_path):
    with (
        Server(tmp_path / "embedder", "embedder") as embedder,
        Server(tmp_path, embedder_url=embedder.url) as server,
    ):
        client = server.client
        client.put_project("p")
        client.edit("p", [{"op": "add", "text": CLAIM}], 0)
        client.add_ads("p", [{"id": "jobs", "text": CLAIM}])
        embedder.kill()

        for name in ("matches.csv", "report.html"):
            assert CLAIM in server.http.get(f"/v1/projects/p/exports/{name}").text
        result = finish(client, client.start_import("p", EXAMPLES / "new-ads.csv"))
        assert "mapped later" in result["warnings"][-1]
        assert client.arguments("p").ads_pending == result["new"] > 0
