"""Each service in a venv like its image's. `.ci/deploy` makes the venvs."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from tests.support.llm import StandInLlm
from tests.support.servers import Server, discover_example

VENVS = os.environ.get("TALKPOINT_TEST_VENVS")

pytestmark = pytest.mark.skipif(not VENVS, reason="TALKPOINT_TEST_VENVS is not set")


def test_the_services_do_the_main_job_with_only_their_own_dependencies(tmp_path):
    with ExitStack() as stack:
        llm = stack.enter_context(StandInLlm())

        def spawn(name, **settings):
            python = Path(VENVS, name, "bin/python")
            server = Server(tmp_path, name, python=python, service_token="t", **settings).spawn()
            stack.callback(server.stop)
            return server

        names = ["embedder", "clusterer", "llm-gateway", "mapper"]
        servers = [spawn(name, **llm.settings) for name in names]
        urls = {f"{one.service.replace('-', '_')}_url": one.url for one in servers}
        servers.append(orchestrator := spawn("orchestrator", **urls))
        for server in servers:
            assert server.wait().http.get("/docs").status_code == 200
        assert discover_example(orchestrator.client, "p")["arguments"] >= 15
        for export in ("report.html", "matches.parquet", "arguments.csv"):
            assert orchestrator.http.get(f"/v1/projects/p/exports/{export}").status_code == 200


@pytest.mark.parametrize(
    ("package", "owner"),
    [("torch", "embedder"), ("sklearn", "clusterer"), ("openai", "llm-gateway")],
)
def test_a_heavy_library_is_in_one_image(package, owner):
    found = Path(VENVS).glob(f"*/lib/python*/site-packages/{package}")
    assert [path.relative_to(VENVS).parts[0] for path in found] == [owner]
