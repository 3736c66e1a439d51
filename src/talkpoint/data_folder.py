"""The lock on a data folder, and how to reach the server that holds it."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from talkpoint_core.errors import Conflict
from talkpoint_core.settings import Settings


class Address(BaseModel):
    """How to reach the server that holds a data folder. A command's own server has no URL."""

    url: str | None = None
    key: str = Field(default_factory=secrets.token_urlsafe)


@contextmanager
def holding(overrides: Mapping[str, Any], address: Address) -> Iterator[Address]:
    """Be the one orchestrator of an embedded data folder. Replicas on Postgres may share one."""
    from talkpoint_orchestrator.settings import OrchestratorSettings

    settings = OrchestratorSettings(**overrides)
    if settings.database_url:
        yield address
        return
    lock = FileLock(settings.folder("run") / "lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise Conflict(
            f"Another talkpoint is using {settings.data_dir}. "
            "Wait for it to end, or give this one another --data-dir."
        ) from None
    path = settings.folder("run") / "address.json"
    try:
        path.touch(0o600)
        path.write_text(address.model_dump_json())
        yield address
    finally:
        path.unlink(missing_ok=True)
        lock.release()


def holder(settings: Settings) -> Address:
    path = settings.folder("run") / "address.json"
    return Address.model_validate_json((path.exists() and path.read_text()) or "{}")
