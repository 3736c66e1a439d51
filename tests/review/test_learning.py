"""Measuring and calibrating, on the example ads with their themes as the truth."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.review import edit, example_ads, judge
from tests.support.servers import finish

from talkpoint_core.errors import Conflict
from talkpoint_insights import accuracy

CODEBOOK = {
    "Energy": "Wind and solar power are cheap.",
    "Housing": "We need to build more homes.",
    "Schools": "School vouchers give parents a choice.",
}
ADS = example_ads("theme")
TRUTH = {ad["id"]: [ad["theme"]] if ad["theme"] in CODEBOOK else [] for ad in ADS}
BARE = [{"id": ad["id"], "text": ad["text"]} for ad in ADS]


@pytest.fixture
def coded(client, project):
    edits = [{"op": "add", "id": id_, "text": text, "theme": id_} for id_, text in CODEBOOK.items()]
    client.edit(project, edits, 0)
    client.add_ads(project, BARE)
    return project


def label(client, project, ids, truth=TRUTH, **more):
    client.judge(
        project, labels=[{"ad_id": id_, "argument_ids": truth[id_]} for id_ in ids], **more
    )


def judge_sample(client, project, limit=1000):
    label(client, project, [one.ad_id for one in client.queue(project, "random", limit).questions])


def mapper_scores(client, project, ads):
    results = client.map(project, ads)["results"]
    claimed = {(one["id"], match["argument_id"]) for one in results for match in one["matches"]}
    claimed = {(ad_id, id_) for ad_id, id_ in claimed if id_ in CODEBOOK}
    true = {(ad["id"], id_) for ad in ads for id_ in TRUTH[ad["id"]]}
    return len(claimed & true) / len(claimed), len(claimed & true) / len(true)


def test_the_error_is_unmeasured_until_a_sample_is_judged(client, coded):
    with pytest.raises(Conflict, match="Draw one first"):
        client.queue(coded, "random")
    client.draw_sample(coded, size=100)
    label(client, coded, [one.ad_id for one in client.queue(coded, "random", 100).questions[50:]])
    evaluation = client.evaluation(coded)
    assert (evaluation.measured, evaluation.person) == (False, None)
    assert "unmeasured" in evaluation.summary

    judge_sample(client, coded, limit=20)
    assert client.evaluation(coded).person.random.judged == 20


def test_judging_every_text_gives_the_exact_figures(client, coded):
    sample = client.draw_sample(coded, size=5000)
    assert (sample.size, sample.ads) == (len({ad["text"] for ad in ADS}), len(ADS))
    judge_sample(client, coded)
    added = edit(client, coded, "add", text="The moon is made of cheese.").arguments[0]
    client.add_ads(coded, [{"id": "late", "text": "A late ad."}])

    rates = client.evaluation(coded).person.random
    assert (rates.unmeasured, rates.ads_since) == ([added.id], 1)
    scores = rates.precision.estimate, rates.recall.estimate
    assert scores == pytest.approx(mapper_scores(client, coded, BARE), abs=1e-5)
    for one in rates.arguments:
        share = sum(one.argument_id in ids for ids in TRUTH.values()) / len(ADS)
        assert (one.share.low, one.share.high) == pytest.approx((share, share), abs=1e-5)
        assert one.mapped_share < share


def test_the_papers_table_takes_three_ads_from_each_quartile_of_each_theme(client, project):
    client.add_arguments(project, [{"text": text, "theme": t} for t, text in CODEBOOK.items()])
    client.add_ads(project, [ad for ad in ADS if ad["theme"] in CODEBOOK])
    finish(client, client.start_discovery(project))
    sample = client.draw_sample(project, kind="quartiles")
    questions = client.queue(project, "quartiles", 100).questions
    assert sorted(one.theme for one in questions) == sorted([*CODEBOOK] * 12)
    for theme in CODEBOOK:
        own = [one for one in questions if one.theme == theme]
        for rank, one in enumerate(sorted(own, key=lambda one: -one.arguments[0].similarity)):
            judge(client, project, one.ad_id, one.arguments[0].argument_id, rank < 6)

    rows = client.evaluation(project).person.quartiles.rows
    assert [row.judged for row in rows] == [9, 18, 27, 36]
    assert [row.accuracy.estimate for row in rows] == pytest.approx([1, 1, 2 / 3, 1 / 2], abs=0.06)
    assert 0.3 < sample.coverage < 1


def test_calibration_helps_unjudged_ads_and_does_not_flatter_the_error(client, coded):
    client.draw_sample(coded, size=100)
    judge_sample(client, coded)
    judged = {one.ad_id for one in client.judgements(coded)}
    others = [ad for ad in BARE if ad["id"] not in judged]
    _, recall = mapper_scores(client, coded, others)

    result = finish(client, client.start_calibration(coded))
    assert (result["outcome"], result["fitted"], result["model"]) == ("adopted", [*CODEBOOK], None)
    assert result["person"]["after"]["f1"] > result["person"]["before"]["f1"]
    assert min(mapper_scores(client, coded, others)) > max(0.7, recall)
    assert all(one.calibrated for one in client.arguments(coded).arguments)
    assert (
        client.map(coded, [{"id": "a", "text": "Lemon cake on Sundays."}])["results"][0]["matches"]
        == []
    )

    _, seen = mapper_scores(client, coded, [ad for ad in BARE if ad["id"] in judged])
    assert client.evaluation(coded).person.random.recall.estimate < seen - 0.02
    again = finish(client, client.start_calibration(coded))
    assert (again["outcome"], again["catalogue_version"]) == ("not_better", 2)
    assert again["person"]["before"] == result["person"]["after"]

    client.roll_back(coded, 1, base_version=2)
    assert mapper_scores(client, coded, others)[1] == recall


def test_a_fit_to_a_models_labels_is_refused_if_people_disagree(client, coded):
    ids = random.Random(0).sample(sorted(TRUTH), 100)
    label(client, coded, ids[:3])
    too_few = finish(client, client.start_calibration(coded))
    assert (too_few["outcome"], too_few["too_few"]) == ("too_few", [*CODEBOOK])

    results = client.map(coded, BARE)["results"]
    as_mapped = {one["id"]: [match["argument_id"] for match in one["matches"]] for one in results}
    label(client, coded, ids[:3] + [id_ for id_ in as_mapped if as_mapped[id_]][:6], as_mapped)
    swapped = {id_: ["Energy"] if own == ["Housing"] else [] for id_, own in TRUTH.items()}
    label(client, coded, ids, swapped, judge="model")
    result = finish(client, client.start_calibration(coded))
    assert result["model"]["after"]["f1"] > result["model"]["before"]["f1"]
    assert (result["outcome"], client.project(coded).catalogue_version) == ("not_better", 1)


@given(
    st.lists(st.integers(1, 500), min_size=1, max_size=40), st.integers(1, 50), st.integers(0, 9)
)
def test_a_larger_draw_extends_a_smaller_one(weights, size, seed):
    keys = list(map(str, range(len(weights))))
    small, large = (accuracy.draw_by_weight(keys, weights, n, seed) for n in (size, size + 5))
    assert large[:size] == small
    assert (small[-1][1] is None) == (size >= len(weights))


def test_intervals_hold_the_true_share_when_copies_are_skewed():
    chance = np.random.default_rng(0)
    copies = chance.zipf(2, 1500).clip(max=500)
    truth = chance.random(1500) < 0.25
    matched = chance.random(1500) < np.where(truth, 0.6, 0.05)
    keys, held = list(map(str, range(1500))), []
    for seed in range(400):
        drawn = accuracy.draw_by_weight(keys, copies, 150, seed)
        seen = np.isin(np.arange(1500), [place for place, _ in drawn])
        chances = accuracy.chances(copies[seen], drawn[-1][1])
        survey = accuracy.Survey(copies[seen], chances, copies[~seen])
        share, *_ = survey.argument(truth[seen], matched[seen], matched[~seen])
        held.append(share.low <= copies @ truth / copies.sum() <= share.high)
    assert 0.92 <= np.mean(held) <= 0.98
