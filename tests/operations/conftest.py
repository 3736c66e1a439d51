import pytest
from tests.support.cluster import Cluster, Postgres, Redis

NO_LIMITS = {"llm_requests_per_minute": 100_000, "llm_tokens_per_minute": 100_000_000}


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as running:
        yield running


@pytest.fixture(scope="package")
def redis():
    with Redis() as running:
        yield running


@pytest.fixture(scope="package")
def cluster(tmp_path_factory, postgres, redis, _stand_in):
    settings = _stand_in.settings | NO_LIMITS | {"takeover_seconds": 3, "llm_timeout_seconds": 30}
    with Cluster(tmp_path_factory.mktemp("cluster"), postgres, redis, **settings) as stack:
        yield stack.start()
