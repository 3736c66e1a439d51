"""Cohesion, stance, the map and entities."""

import csv
import json
import re
import uuid

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score
from tests.support.llm import completion
from tests.support.servers import EXAMPLES, finish

from talkpoint_core.errors import Conflict, InvalidInput, NotFound

SUN, OIL = "Solar power cleans our air.", "Oil drilling creates jobs."


def one_for_each_creative(client, project):
    return list({ad["text"]: ad for ad in client.ads(project) if ad["text"]}.values())


def test_cohesion_is_pearsons_r(client, example):
    finish(client, client.start_cohesion(example, "stance", topics=[10]))
    found, ads = client.cohesion(example), one_for_each_creative(client, example)
    assert (found.labels, found.creatives) == (["against", "for"], len(ads))
    assert len(found.arguments.keys) > 5
    for key, row in zip(found.arguments.keys, found.arguments.correlations, strict=True):
        pushes = [any(m["argument_id"] == key for m in ad["matches"]) for ad in ads]
        has = [[ad["columns"]["stance"] == label for ad in ads] for label in found.labels]
        assert row == pytest.approx(np.corrcoef([pushes, *has])[0, 1:], abs=1e-4)
    [lda] = found.baselines
    assert (lda.name, sum(lda.creatives)) == ("LDA, 10 topics", round(lda.coverage * len(ads)))
    assert found.arguments.purity - found.arguments.chance_purity > lda.purity - lda.chance_purity


@pytest.fixture(scope="module")
def trained(client, example):
    """The example's ads and a near-copy of each, with a head that labels new ads."""
    name = client.put_project("stance").name
    arguments = client.arguments(example).arguments
    client.add_arguments(name, [{"text": one.text, "theme": one.theme} for one in arguments])
    with (EXAMPLES / "ads.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))[:200]
    client.add_ads(name, rows + [r | {"id": f"{r['id']}+", "text": f"{r['text']} !"} for r in rows])
    finish(client, client.start_stance(name, "stance", label_new_ads=True))
    return name


def test_the_split_is_60_20_20_with_copies_on_one_side(client, trained):
    found = client.stance(trained)
    text_of = {ad["id"]: ad["text"].removesuffix(" !") for ad in client.ads(trained)}
    train, validation, test = ({text_of[id_] for id_ in ids} for ids in found.split.values())
    assert not (train & test or train & validation or validation & test)
    sizes = np.array([found.train, found.validation, found.test])
    assert sizes / sizes.sum() == pytest.approx([0.6, 0.2, 0.2], abs=0.04)
    assert [score.inputs for score in found.scores] == ["text", "argument", "both"]


def test_the_reported_score_is_that_of_the_labels_that_ads_get(client, trained):
    found = client.stance(trained)
    stored = [client.ad(trained, id_) for id_ in found.split["test"]]
    records = [{key: ad[key] for key in ("id", "text", "theme")} for ad in stored]
    given = [r["labels"]["stance"]["value"] for r in client.map(trained, records)["results"]]
    assert given == [ad["labels"]["stance"]["value"] for ad in stored]
    truth = [ad["columns"]["stance"] for ad in stored]
    [score] = [one for one in found.scores if one.inputs == found.labels_new_ads_from]
    assert score.accuracy == pytest.approx(accuracy_score(truth, given))
    assert score.macro_f1 == pytest.approx(f1_score(truth, given, average="macro"))
    assert score.accuracy > found.majority_accuracy


def test_new_ads_are_labelled_until_that_is_stopped(client, trained):
    ads = [{"id": "new", "text": SUN}, {"id": "blank", "text": ""}]
    new, blank = client.add_ads(trained, ads)["results"]
    assert 0.5 <= new["labels"]["stance"]["probability"] <= 1
    assert "labels" not in blank
    client.stop_labelling(trained, "stance")
    assert "labels" not in client.add_ads(trained, ads)["results"][0]
    with pytest.raises(NotFound):
        client.stop_labelling(trained, "stance")


def test_a_study_that_cannot_work_is_refused_at_once(client, example, project):
    with pytest.raises(InvalidInput, match="no column 'mood'"):
        client.start_stance(example, "mood")
    with pytest.raises(InvalidInput, match="1 label"):
        client.start_cohesion(example, "stance", filter={"where": "stance=for"})
    with pytest.raises(InvalidInput, match="only a head"):
        client.start_stance(example, "stance", method="llm", label_new_ads=True)
    with pytest.raises(Conflict, match="needs an LLM"):
        client.start_entities(example)
    with pytest.raises(Conflict, match="no catalogue"):
        client.start_stance(project, "stance")
    with pytest.raises(NotFound, match="no map result"):
        client.ad_map(project)


def test_labelled_ads_that_are_all_copies_give_a_reason(client, project):
    client.add_arguments(project, [{"text": SUN}])
    client.add_ads(project, [{"id": n, "text": f"{SUN} {n}", "side": n % 2} for n in range(12)])
    assert "Too few" in client.wait(client.start_stance(project, "side")).error
    assert "too few words" in finish(client, client.start_cohesion(project, "side"))["notes"][-1]


def test_the_map_puts_a_themes_ads_together(client, example):
    finish(client, client.start_ad_map(example, points=150))
    found = client.ad_map(example)
    assert (len(found.points), found.creatives) == (150, client.project(example).creatives)
    places = np.array([(point.x, point.y) for point in found.points])
    assert (places.min(), places.max()) == (0, 1)
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    themes = np.array([point.theme for point in found.points])
    assert (themes == themes[nearest]).mean() > 0.6  # chance is 0.2


@pytest.mark.parametrize("size", [0, 1, 2, 3, 4])
def test_a_handful_of_ads_has_a_map(client, project, size):
    texts = [SUN, OIL, "Buy shoes.", SUN.upper()][:size]
    client.add_ads(project, [{"id": text, "text": text} for text in texts])
    points = finish(client, client.start_ad_map(project))["points"]
    assert sorted(point["text"] for point in points) == sorted(texts)
    assert all(0 <= point[axis] <= 1 for point in points for axis in "xy")


def prompt(request):
    return request["messages"][-1]["content"]


def test_entities_are_weighted_by_delivery_and_must_be_in_the_ad(llm_server, llm):
    def answer(request):
        names = re.findall("pfizer|Medicare", prompt(request), re.IGNORECASE)
        return completion({"entities": [*names, "Elvis", "care"]} if names else "no JSON")

    def ad(text, impressions, old):
        ages = [{"age": "65+", "percentage": old}, {"age": "18-24", "percentage": 1 - old}]
        figures = {"impressions": impressions, "demographic_distribution": ages}
        return {"id": text, "text": f"{text} {project}", **figures}

    client, project, llm.answer = llm_server.client, uuid.uuid4().hex, answer
    client.put_project(project)
    client.add_ads(
        project,
        [ad("Save Medicare.", 900, 1), ad("Pfizer and medicare.", 200, 0.5), ad("Hello.", 250, 1)],
    )
    finish(client, client.start_entities(project))
    found = client.entities(project)
    young, old = found.groups
    assert (young.group, len(young.entities), old.group) == ("13-24", 2, "55+")
    assert [(e.name, e.creatives, e.share) for e in old.entities] == [
        ("Medicare", 2, 1),
        ("Pfizer", 1, pytest.approx(0.1)),
    ]
    assert old.delivery_read == pytest.approx(0.8)
    assert "no usable answer to 1 of 3" in found.notes[-1]
    assert sum("Pfizer" in prompt(request) for request in llm.requests) == 1


def test_the_llm_is_scored_on_the_test_ads_without_seeing_labels(llm_server, llm):
    client, project = llm_server.client, uuid.uuid4().hex
    llm.answer = lambda request: completion({"label": "green"})
    client.put_project(project)
    client.add_arguments(project, [{"text": SUN}])
    with (EXAMPLES / "ads.csv").open(encoding="utf-8") as file:
        client.add_ads(project, list(csv.DictReader(file))[:60])
    settings = {"method": "llm", "inputs": "text", "meanings": {"for": "green"}, "llm_sample": 8}
    finish(client, client.start_stance(project, "stance", **settings))
    found = client.stance(project)
    truth = [client.ad(project, id_)["columns"]["stance"] for id_ in found.split["test"]]
    assert (found.method, len(llm.requests)) == ("stand-in", 8)
    assert found.scores[0].accuracy == truth.count("for") / 8
    assert '["against", "green"]' in json.dumps(llm.requests[0]["response_format"])
