"""The ledger in a SQLite file, for a gateway without replicas."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path

from talkpoint_core.contracts.gateway import Usage

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS tags (tag TEXT, key TEXT, PRIMARY KEY (tag, key)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS tags_by_key ON tags (key);
CREATE TABLE IF NOT EXISTS usage (
    run TEXT PRIMARY KEY, calls INTEGER, cache_hits INTEGER,
    prompt_tokens INTEGER, completion_tokens INTEGER, usd REAL
);
"""
_ADD_USAGE = """
INSERT INTO usage VALUES (:run, :calls, :cache_hits, :prompt_tokens, :completion_tokens, :usd)
ON CONFLICT (run) DO UPDATE SET
    calls = calls + :calls, cache_hits = cache_hits + :cache_hits,
    prompt_tokens = prompt_tokens + :prompt_tokens,
    completion_tokens = completion_tokens + :completion_tokens,
    usd = coalesce(usd + :usd, usd, :usd)
"""


class FileLedger:
    """Each call touches one key, which is quicker on the event loop than a hop to a thread."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path, timeout=30)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(_SCHEMA)
        self._holds: defaultdict[str, dict[str, Usage]] = defaultdict(dict)
        self._paused_until = 0.0
        self._ended: set[str] = set()

    async def get(self, key: str) -> bytes | None:
        row = self._db.execute("SELECT body FROM answers WHERE key = ?", [key]).fetchone()
        return row["body"] if row else None

    async def put(self, key: str, body: bytes, tags: Sequence[str]) -> None:
        if tags and not self._db.execute("SELECT 1 FROM tags WHERE key = ?", [key]).fetchone():
            return
        with self._db:
            self._db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", [key, body])

    async def tag(self, key: str, tags: Sequence[str]) -> None:
        with self._db:
            rows = [(tag, key) for tag in tags]
            self._db.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", rows)

    async def forget(self, tags: Sequence[str]) -> None:
        with self._db:
            for table in ("answers", "tags"):
                tagged = f"DELETE FROM {table} WHERE key IN (SELECT key FROM tags WHERE tag = ?)"
                self._db.executemany(tagged, [(tag,) for tag in tags])
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    async def end(self, run_ids: Sequence[str]) -> None:
        self._ended.update(run_ids)

    async def has_ended(self, run_id: str) -> bool:
        return run_id in self._ended

    async def add_usage(self, run_id: str, usage: Usage) -> None:
        with self._db:
            self._db.execute(_ADD_USAGE, {"run": run_id, **usage.model_dump()})

    async def usage(self, run_id: str) -> Usage:
        row = self._db.execute("SELECT * FROM usage WHERE run = ?", [run_id]).fetchone()
        return Usage(**row) if row else Usage()

    def calling(self, key: str) -> AbstractAsyncContextManager[None]:
        return nullcontext()

    async def hold(self, run_id: str, key: str, worst: Usage) -> list[Usage]:
        others = list(self._holds[run_id].values())
        self._holds[run_id][key] = worst
        return others

    async def release(self, run_id: str, key: str) -> None:
        self._holds[run_id].pop(key, None)
        if not self._holds[run_id]:
            del self._holds[run_id]

    async def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def paused_for(self) -> float:
        return self._paused_until - time.monotonic()

    async def check_ready(self) -> None:
        """A file is ready whenever its process is."""

    async def aclose(self) -> None:
        self._db.close()
