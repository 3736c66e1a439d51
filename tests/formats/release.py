"""`python -m tests.formats.release` keeps a data folder of this version, and what it holds."""

import json
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support.review import edit, example_ads, judge
from tests.support.servers import Server, finish

FOLDER = Path(__file__).parent
PROJECT = "kept"
CLAIM = "Libraries should open on Sundays."
FULL_AD = {
    "id": "full",
    "text": "Open the libraries on Sundays! 📚",
    "funder": "Friends of the Library",
    "start_date": "2026-03-01",
    "currency": "EUR",
    "spend": {"lower_bound": 100},
    "demographic_distribution": [{"age": "65+", "gender": "female", "percentage": 1}],
    "delivery_by_region": [{"region": "Île-de-France", "percentage": 1}],
    "campaign": "spring",
}
# What another encoder may change.
_MAPPED = {"status", "matches", "inferred_theme", "catalogue_version", "reason"}


def contents(client):
    """All that people put in, as the API gives it back."""

    def get(path, **query):
        return client.call("GET", f"/projects/{PROJECT}/{path}", **query)

    return {
        "ads": [{k: v for k, v in ad.items() if k not in _MAPPED} for ad in client.ads(PROJECT)],
        "versions": get("versions", cursor=5)["versions"],
        "catalogues": [get(f"versions/{number}") for number in range(1, 5)],
        "judgements": get("judgements"),
        "jobs": get("jobs")["jobs"],
    }


def fill(client):
    client.put_project(PROJECT)
    ads = [ad for ad in example_ads("theme", "stance") if ad["theme"] == "Housing"][:25]
    client.add_ads(PROJECT, [*ads, FULL_AD, FULL_AD | {"text": "A second text of one ad."}])
    finish(client, client.start_discovery(PROJECT))
    first, second, *_ = client.arguments(PROJECT).arguments
    edit(client, PROJECT, "add", id="libraries", text="Libraries need longer hours.")
    edit(client, PROJECT, "reword", "libraries", text=CLAIM)
    edit(client, PROJECT, "merge", second.id, into=first.id)
    judge(client, PROJECT, "full", "libraries", True, author="an editor")
    judge(client, PROJECT, ads[0]["id"], first.id, False, judge="model")


def main():
    name = FOLDER / version("talkpoint")
    with tempfile.TemporaryDirectory() as folder:
        with Server(folder) as server:
            fill(server.client)
            held = json.dumps(contents(server.client), ensure_ascii=False)
        with Path(f"{name}.json").open("x", encoding="utf-8") as file:
            print(held, file=file)
        shutil.make_archive(str(name), "xztar", folder, "data")


if __name__ == "__main__":
    main()
