"""The folder where uploads wait for their job. They can hold access tokens, so SQL gets none."""

import os
import shutil
import time
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import IO

from filelock import FileLock

UNCLAIMED_SECONDS = 60  # an upload is written before its job is, maybe by another replica


def folder_id(folder: Path) -> str:
    """The same for all replicas that share the folder, and after a restart."""
    with FileLock(folder / ".lock"):
        if not (path := folder / ".id").exists():
            path.write_text(f"uploads-{uuid.uuid4().hex}")
        return path.read_text()


def save(upload: IO[bytes], path: Path) -> None:
    with path.open("wb") as file:
        shutil.copyfileobj(upload, file, 2**20)
        file.flush()
        os.fsync(file.fileno())


def stored(folder: Path) -> list[Path]:
    return list(folder.glob("[!.]*"))


def sweep(files: Collection[Path], wanted: Collection[str], ended: Collection[str]) -> None:
    """Delete the uploads of jobs that have ended, and old ones that belong to no job."""
    for path in files:
        try:
            old = time.time() - path.stat().st_mtime > UNCLAIMED_SECONDS
            if path.name in ended or (old and path.name not in wanted):
                path.unlink()
        except FileNotFoundError:
            continue
