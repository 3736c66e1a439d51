"""Finds the outside programs that tests start. `.ci/servers` installs them."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def program(name):
    """The program's path. Without it the test is skipped, or fails in CI."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [os.environ["PATH"], ROOT / ".ci/cache/tools/bin", *postgres]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    give_up(f"{name} is not installed")
