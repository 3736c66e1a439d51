import uuid

import pytest
from tests.support.llm import completion
from tests.support.review import counts, edit, judge, pushed
from tests.support.servers import finish

from talkpoint_core.contracts.gateway import Budget
from talkpoint_core.errors import Conflict, InvalidInput, NotFound


def test_a_verdict_lies_over_the_ad_and_its_copies_through_later_versions(client, small):
    text = client.ad(small, "jobs")["text"]
    assert judge(client, small, "jobs", "jobs", False).stored == 1
    judge(client, small, "cake", "bills", True, author="Ada")
    edit(client, small, "add", text="Trains should run at night.")

    [late] = client.add_ads(small, [{"id": "late", "text": text}])["results"]
    assert late["status"] == client.ad(small, "jobs-copy")["status"] == "unmatched"
    [match] = client.ad(small, "cake")["matches"]
    assert (match["argument_id"], match["judged_by"]) == ("bills", "person")
    assert match["evidence"]["text"] == client.ad(small, "cake")["text"]
    assert counts(client, small).items() >= {"jobs": 0, "bills": 2}.items()
    assert client.arguments(small).ads_matched == 3
    assert client.map(small, [{"id": "x", "text": text}])["results"][0]["status"] == "matched"
    assert [one.author for one in client.judgements(small, "cake")] == ["Ada"]


def test_a_person_overrules_a_model_and_an_ad_keeps_its_own_verdict(client, small):
    judge(client, small, "jobs", "jobs", True)
    judge(client, small, "jobs-copy", "jobs", False, judge="model")
    assert pushed(client, small, "jobs-copy") == ["jobs"]
    judge(client, small, "jobs-copy", "jobs", False)
    assert (pushed(client, small, "jobs"), pushed(client, small, "jobs-copy")) == (["jobs"], [])
    assert counts(client, small)["jobs"] == 1
    judge(client, small, "jobs-copy", "jobs", True)
    assert counts(client, small)["jobs"] == 2
    assert len(client.judgements(small)) == 3


def test_a_no_covers_each_text_of_an_ad_and_a_yes_only_the_nearest(client, small):
    texts = [client.ad(small, id_)["text"] for id_ in ("cake", "buses")]
    client.add_ads(small, [{"id": "both", "text": text} for text in texts])
    judge(client, small, "both", "buses", False)
    assert counts(client, small)["buses"] == 0
    judge(client, small, "both", "buses", True)
    assert counts(client, small)["buses"] == 2
    assert pushed(client, small, "cake") == []


def test_a_batch_with_an_unknown_id_stores_nothing(client, small):
    good = {"ad_id": "jobs", "argument_id": "jobs", "correct": False}
    for bad in ({"ad_id": "nobody"}, {"argument_id": "nothing"}):
        with pytest.raises(NotFound, match="no"):
            client.judge(small, [good, good | bad])
    with pytest.raises(InvalidInput):
        client.call("POST", f"/projects/{small}/judgements", {})
    client.add_ads(small, [{"id": "blank", "text": ""}])
    assert judge(client, small, "blank", "jobs", True).ads_without_text == ["blank"]
    assert client.judgements(small) == []


def test_the_queue_offers_each_text_once_and_no_judged_pair(client, small):
    def offered():
        questions = client.queue(small).questions
        return [
            (one.ad_id, argument.argument_id) for one in questions for argument in one.arguments
        ]

    first = offered()
    assert sorted(ad for ad, _ in first) == ["bills", "buses", "cake", "jobs"]
    for ad, argument in first:
        judge(client, small, ad, argument, ad == argument)
    assert len(offered()) == 4
    assert not set(first) & set(offered())


def test_judging_needs_a_catalogue_and_the_llm_judge_an_llm(client, project):
    with pytest.raises(Conflict, match="no catalogue"):
        client.queue(project)
    with pytest.raises(Conflict, match="TALKPOINT_LLM_MODEL"):
        client.start_judging(project)


def test_the_llm_judges_within_its_budget_and_is_kept_apart(llm_server, llm, fill):
    client = llm_server.client
    project = fill(client, f"judged-{uuid.uuid4().hex[:8]}")
    llm.answer = lambda _: completion({"claim_1": True, "claim_2": False, "claim_3": False})
    client.draw_sample(project)

    job = client.wait(client.start_judging(project, kind="random", budget={"tokens": 1200}))
    assert job.status == "paused"
    assert 0 < len(llm.requests) < 4
    result = finish(client, client.resume(job.id, Budget(tokens=100_000)))
    assert (result["ads"], result["judgements"], len(llm.requests)) == (4, 12, 4)
    assert {(one.judge, one.author) for one in client.judgements(project)} == {
        ("model", "stand-in")
    }
    [match] = client.ad(project, "cake")["matches"]
    assert match["judged_by"] == "model"

    evaluation = client.evaluation(project)
    assert evaluation.person is None
    assert evaluation.summary.startswith("Model-labelled")
    assert evaluation.model.random.recall.estimate == 0.8
    assert client.queue(project, "random").remaining == 4

    judge(client, project, "cake", match["argument_id"], False)
    assert pushed(client, project, "cake") == []
    after = client.evaluation(project)
    assert (after.model, after.agreement.estimate) == (evaluation.model, 0)
