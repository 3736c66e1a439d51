import random
import re

from tests.support.review import edit, example_ads
from tests.support.servers import discover_example

from talkpoint_core.sentences import split_sentences


def scores(result):
    return [(one["argument_id"], round(one["similarity"], 2)) for one in result["matches"]]


def searches(server):
    counts = re.findall(r"_count\{.*/searches.*\} (\S+)", server.http.get("/metrics").text)
    return sum(map(float, counts))


def test_after_any_edit_stored_ads_match_as_new_ones_would(client, project, tmp_path):
    discover_example(client, project)
    ads, draw = example_ads("theme"), random.Random(0)
    sentences = [ad["text"][slice(*span)] for ad in ads for span in split_sentences(ad["text"])]
    fresh = iter(draw.sample(sorted(set(sentences)), 24))
    for op in ["add", "reword", "reject", "merge", "split", "move"] * 2:
        one, other = draw.sample(client.arguments(project).arguments, 2)
        texts = [next(fresh), next(fresh)]
        fields = {
            "add": {"text": texts[0]},
            "reword": {"text": texts[0]},
            "merge": {"into": other.id},
            "split": {"texts": texts},
            "move": {"theme": "another"},
        }.get(op, {})
        edit(client, project, op, None if op == "add" else one.id, **fields)
        client.export(project, "arguments.csv", tmp_path / "arguments.csv")  # waits for the remap
        stored = {ad["id"]: scores(ad) for ad in client.ads(project)}
        assert stored == {ad["id"]: scores(ad) for ad in client.map(project, ads)["results"]}, op


def test_an_argument_that_no_ad_comes_near_costs_no_search(server, client, small, tmp_path):
    before = searches(server)
    assert before
    edit(client, small, "add", text="Medieval choirs sang without written music.")
    client.export(small, "arguments.csv", tmp_path / "arguments.csv")
    assert client.arguments(small).ads_matched == 4
    assert searches(server) == before
