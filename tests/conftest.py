import os
import uuid
from pathlib import Path

import pytest
from hypothesis import settings
from tests.support.llm import StandInLlm
from tests.support.servers import Server, discover_example

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

FIRST_WORKER = {"deployment", "docs", "operations"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Each folder keeps to one of two workers, so that no costly fixture is built twice."""
    for item in items:
        group = "first" if item.path.parent.name in FIRST_WORKER else "second"
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def real_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TALKPOINT_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip("TALKPOINT_TEST_DATA is not a folder")
    return folder


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """All five services in one process, with no LLM. Tests share it, each with its own project."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture
def project(client):
    """The name of a new, empty project."""
    return client.put_project(f"test-{uuid.uuid4().hex[:8]}").name


@pytest.fixture(scope="session")
def example(client):
    """The name of a project with the example ads and their arguments. Do not change it."""
    discover_example(client, "example")
    return "example"


@pytest.fixture(scope="session")
def _stand_in():
    with StandInLlm() as running:
        yield running


@pytest.fixture
def llm(_stand_in):
    _stand_in.reset()
    return _stand_in


@pytest.fixture(scope="session")
def llm_server(tmp_path_factory, _stand_in):
    """Like `server`, with `llm` as its LLM. Its cache lasts, so tests need texts of their own."""
    limits = {"llm_requests_per_minute": 100_000, "llm_tokens_per_minute": 100_000_000}
    with Server(tmp_path_factory.mktemp("llm-server"), **_stand_in.settings, **limits) as running:
        yield running
