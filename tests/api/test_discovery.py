"""Discovery over HTTP: its edge cases, its writers, and its jobs."""

import csv
import threading
import uuid

import pytest
from tests.support.llm import completion, echo, failure
from tests.support.servers import EXAMPLES, discover_example, finish

from talkpoint_core.contracts.gateway import Budget
from talkpoint_core.errors import Conflict

CLAIMS = {
    "Energy": "Wind farms create good jobs in rural towns.",
    "Housing": "Rents are too high because we build too few homes.",
    "Schools": "Vouchers drain money from public schools.",
}

with (EXAMPLES / "ads.csv").open(encoding="utf-8", newline="") as file:
    ROWS = list(csv.DictReader(file))


def discover(client, project, ads, **settings):
    client.add_ads(project, [{"id": str(number)} | ad for number, ad in enumerate(ads)])
    return finish(client, client.start_discovery(project, **settings))


def wordings(client, project):
    return {(one.id, one.theme, one.text) for one in client.arguments(project).arguments}


def test_the_example_gives_claims_with_sources_and_coverage_by_round(client, project, example):
    found = discover_example(client, project)
    assert found["writer"] == "extractive"
    for one_round in found["rounds"]:
        assert [at["distance"] for at in one_round["coverage"]] == [0.3, 0.4, 0.5, 0.6]
        shares = [at["ads"] for at in one_round["coverage"]]
        assert shares == sorted(shares)
    arguments = client.arguments(project).arguments
    assert 15 <= len(arguments) <= 60
    assert {one.theme for one in arguments} == {row["theme"] for row in ROWS if row["theme"]}
    for argument in arguments:
        source = client.ad(project, argument.origin.sources[0].ad_id)
        assert argument.text[1:20] in " ".join(source["text"].split())
        assert argument.ads >= argument.creatives >= 1
    assert wordings(client, project) == wordings(client, example)


def test_the_order_of_the_ads_changes_nothing(client, project, example):
    discover(client, project, [{"text": row["text"], "theme": row["theme"]} for row in ROWS[::-1]])
    assert wordings(client, project) == wordings(client, example)


def test_themes_are_found_where_none_are_given(client, project):
    discover(client, project, [{"text": row["text"]} for row in ROWS])
    themes = {one.theme for one in client.arguments(project).arguments}
    assert 3 <= len(themes) <= 10
    assert None not in themes
    placed = [ad["inferred_theme"] for ad in client.ads(project) if ad["matches"]]
    assert set(placed) <= themes


def test_ads_without_a_theme_are_placed_in_the_given_ones(client, project):
    ads = [{"text": r["text"], "theme": r["theme"] if n % 4 else None} for n, r in enumerate(ROWS)]
    discover(client, project, ads)
    placed = [(ad["inferred_theme"], ROWS[int(ad["id"])]["theme"]) for ad in client.ads(project)]
    right = [inferred == given for inferred, given in placed if inferred]
    assert len(right) > 25
    assert sum(right) / len(right) > 0.7


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_tiny_themes_give_an_argument_or_a_reason(client, project, preset):
    client.put_project(project, preset)
    ads = [
        {"text": CLAIMS["Energy"], "theme": "one"},
        *({"text": text, "theme": "two"} for text in list(CLAIMS.values())[1:]),
        *[{"text": CLAIMS["Schools"], "theme": "identical"}] * 30,
        {"text": "Learn more: https://example.org", "theme": "no claim"},
        {"theme": "no text"},
    ]
    found = discover(client, project, ads)
    arguments = client.arguments(project).arguments
    assert {one.theme for one in arguments} == {"one", "two", "identical"}
    assert [(a.ads, a.creatives) for a in arguments if a.theme == "identical"] == [(30, 1)]
    assert {failure["theme"] for failure in found["failures"]} == {"no claim"}


def test_a_project_without_ads_fails_with_the_reason(client, project):
    job = client.wait(client.start_discovery(project))
    assert (job.status, job.result) == ("failed", None)
    assert "no ads" in job.error


def test_ads_without_any_claim_are_a_valid_run(client, project):
    found = discover(client, project, [{"text": "Hello!"}, {"text": "Donate now."}])
    assert found["arguments"] == 0
    assert {at["ads"] for at in found["rounds"][0]["coverage"]} == {0}


def test_a_corpus_in_another_language_gets_a_warning(client, project):
    text = "La energía eólica crea miles de empleos bien pagados en los pueblos de nuestra región"
    found = discover(client, project, [{"text": f"{text} {number}."} for number in range(5)])
    assert "multilingual" in found["warnings"][0]


@pytest.fixture
def three(llm_server, llm):
    """A project of three themes that the gateway's cache has not seen."""
    client, project = llm_server.client, uuid.uuid4().hex
    client.put_project(project)
    ads = [{"id": t, "text": text, "theme": f"{t} {project}"} for t, text in CLAIMS.items()]
    client.add_ads(project, ads)
    return client, project


def test_a_refusal_fails_its_cluster_only_and_is_asked_again_next_time(three, llm):
    client, project = three
    refusal = completion(None, refusal="No.")
    llm.answer = lambda request: refusal if "Vouchers" in str(request) else echo(request)
    found = finish(client, client.start_discovery(project))
    assert found["arguments"] == 2
    assert "refused" in found["failures"][0]["reason"]
    llm.reset()
    assert finish(client, client.start_discovery(project))["arguments"] == 3
    assert len(llm.requests) == 1


def test_a_failing_llm_does_not_turn_into_the_extractive_writer(three, llm):
    client, project = three
    llm.answer = lambda _: failure(401, "invalid_api_key")
    job = client.wait(client.start_discovery(project))
    assert job.status == "failed"
    assert "TALKPOINT_LLM_API_KEY" in job.error
    assert client.project(project).catalogue_version == 0


def test_a_spent_budget_pauses_the_job_and_nothing_is_paid_twice(three, llm):
    client, project = three
    job = client.wait(client.start_discovery(project, budget={"tokens": 1}))
    assert (job.status, llm.requests) == ("paused", [])
    llm.script = [
        completion({"they_claim_that": CLAIMS["Energy"]}),
        failure(429, "insufficient_quota"),
    ]
    assert client.wait(client.resume(job.id, Budget(tokens=100_000))).status == "paused"
    assert finish(client, client.resume(job.id))["llm_usage"]["calls"] == 3


def test_a_cancelled_discovery_changes_nothing(three, llm):
    client, project = three
    called, cancelled = threading.Event(), threading.Event()
    llm.answer = lambda request: called.set() or (cancelled.wait(60) and echo(request))
    job = client.start_discovery(project)
    assert called.wait(120)
    assert 0 < client.job(job.id).progress < 1
    assert client.cancel(job.id).status == "cancelled"
    cancelled.set()
    later = client.wait(client.start_import(project, EXAMPLES / "new-ads.csv"))
    assert (client.job(job.id).status, len(llm.requests)) == ("cancelled", 1)
    assert client.project(project).catalogue_version == 0
    with pytest.raises(Conflict, match="too late"):
        client.cancel(later.id)


@pytest.mark.parametrize("same", [True, False])
def test_the_llm_confirms_a_merge(three, llm, same):
    client, project = three
    client.add_arguments(project, [{"text": "Turbines give country people good work."}])
    wording = f"Turbines give country people {'good' if same else 'very good'} jobs."

    def answer(request):
        asked_to_compare = "same_claim" in str(request)
        return completion(
            {"same_claim": same} if asked_to_compare else {"they_claim_that": wording}
        )

    llm.answer = answer
    ads = [{"id": str(n), "text": CLAIMS["Schools"], "theme": project} for n in range(9)]
    client.add_ads(project, ads)
    found = finish(client, client.start_discovery(project, rounds=1, merge_threshold=0.6))
    assert {merge["accepted"] for merge in found["merges"]} == {same}
    assert (found["arguments"] == 1) == same
