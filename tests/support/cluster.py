"""A throwaway Postgres and Redis on loopback, and two replicas of each service on them."""

import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg
import redis
from prometheus_client.parser import text_string_to_metric_families
from tests.support.programs import program
from tests.support.servers import Server, free_port

TOKEN = "service-token-for-tests"
INTERNAL = ["embedder", "clusterer", "llm-gateway", "mapper"]


def eventually(check, seconds=120, ignoring=()):
    """Return the first true value of `check()`."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if value := check():
                return value
        except ignoring:
            pass
        time.sleep(0.05)
    raise AssertionError(f"Still false after {seconds} s: {check()!r}")


class _Store:
    """It keeps its port and folder over a restart."""

    user = None

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="talkpoint-test-"))

    def start(self):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                self.command(), user=self.user, cwd=self.folder, stdout=log, stderr=log
            )
        eventually(self.answers, ignoring=(psycopg.OperationalError, redis.RedisError))
        return self

    def kill(self):
        self.process.send_signal(self.crash)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)


class Postgres(_Store):
    crash = signal.SIGQUIT  # ends every backend at once, and leaves recovery to the next start
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self):
        initdb = [program("initdb"), "--no-sync", "-A", "trust", "-U", "test", "-E", "UTF8", "data"]
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        subprocess.run(initdb, user=self.user, cwd=self.folder, check=True, capture_output=True)

    def command(self):
        return [program("postgres"), "-D", "data", "-h", "127.0.0.1", f"-p{self.port}", "-k", ""]

    def answers(self):
        with closing(psycopg.connect(self._url("postgres"))):
            return True

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://test@127.0.0.1:{self.port}/{database}"


class Redis(_Store):
    crash = signal.SIGKILL

    def __init__(self):
        self._program = program("redis-server")
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url)

    def command(self):
        options = f"--bind 127.0.0.1 --port {self.port} --appendonly yes --appendfsync always"
        return [self._program, *options.split()]

    def answers(self):
        return self.client.ping()


class Cluster(ExitStack):
    """No two replicas share a folder. The mappers use TALKPOINT_TEST_QDRANT_URL if it is set."""

    def __init__(self, folder, postgres, redis, **settings):
        super().__init__()
        self.folder = folder
        self.database_url = postgres.new_database()
        self.settings = settings | {
            "service_token": TOKEN,
            "database_url": self.database_url,
            "redis_url": redis.url,
            "qdrant_url": os.environ.get("TALKPOINT_TEST_QDRANT_URL", ""),
        }
        self.replicas = {}

    def start(self):
        urls = {}
        for name in [*INTERNAL, "orchestrator"]:
            pair = [
                Server(self.folder / f"{name}-{n}", name, **self.settings, **urls) for n in "ab"
            ]
            self.replicas[name] = pair
            urls[f"{name.replace('-', '_')}_url"] = ",".join(server.url for server in pair)
            for server in pair:
                server.http.headers["Authorization"] = f"Bearer {TOKEN}"
                self.callback(server.spawn().kill)
        for server in self.servers:
            server.wait()
        return self

    def orchestrator(self, folder, **settings):
        """One more, with data of its own, in front of the first replica of each service."""
        urls = {f"{name.replace('-', '_')}_url": self.replicas[name][0].url for name in INTERNAL}
        return Server(folder, "orchestrator", service_token=TOKEN, **urls | settings)

    @property
    def servers(self):
        return [server for pair in self.replicas.values() for server in pair]


def metric(server, name, **labels):
    """The sum of a metric's samples that have these labels."""
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())
