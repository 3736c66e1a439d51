"""The data folder of every release opens whole. A kept folder is never written again."""

import json
import shutil
from importlib.metadata import version

import pytest
from tests.formats.release import CLAIM, FOLDER, PROJECT, contents
from tests.support.review import pushed
from tests.support.servers import Server

RELEASES = sorted({version("talkpoint"), *(path.stem for path in FOLDER.glob("*.json"))})


def known_to(old, new):
    """`new`, less the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: known_to(old[name], new[name]) for name in old.keys() & new.keys()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(known_to, old, new))
    return new


@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_data_folder_opens_whole_and_goes_on_mapping(release, tmp_path):
    shutil.unpack_archive(FOLDER / f"{release}.tar.xz", tmp_path)
    held = json.loads((FOLDER / f"{release}.json").read_bytes())
    with Server(tmp_path) as server:
        client = server.client
        assert known_to(held, contents(client)) == held
        client.add_ads(PROJECT, [{"id": "new", "text": CLAIM}])
        assert pushed(client, PROJECT, "new") == ["libraries"]
        assert "libraries" in pushed(client, PROJECT, "full")
