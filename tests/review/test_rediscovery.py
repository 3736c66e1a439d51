import uuid

import pytest
from tests.support.review import edit, example_ads, judge, pushed
from tests.support.servers import Server, finish

from talkpoint_core.errors import Conflict, NotFound

ADS = example_ads("theme")


def under(*themes):
    return [ad for ad in ADS if ad["theme"] in themes]


def test_every_id_and_edit_survives_more_ads_another_discovery_and_a_restart(tmp_path):
    with Server(tmp_path) as server:
        client = server.client
        client.put_project("p")
        client.add_ads("p", under("Energy", "Housing")[::2] + under("Schools"))
        finish(client, client.start_discovery("p"))
        first = sorted(client.arguments("p").arguments, key=lambda one: -one.ads)
        rejected, reworded, merged, kept, moved, approved = first[:6]
        edit(client, "p", "reject", rejected.id)
        edit(client, "p", "reword", reworded.id, text=f"In short: {reworded.text}")
        edit(client, "p", "merge", merged.id, into=kept.id)
        edit(client, "p", "move", moved.id, theme="Other")
        edit(client, "p", "approve", approved.id)
        edit(client, "p", "add", id="own", text="Libraries should open on Sundays.")
        judge(client, "p", under("Schools")[0]["id"], "own", True)
        before = client.version("p", 7)

        client.add_ads("p", under("Energy", "Housing", "Transport"))
        finish(client, client.start_discovery("p"))
        server.kill()
        server.start()

        after = client.version("p", 8)
        assert after.arguments[: len(before.arguments)] == before.arguments
        assert all(one in after.retired for one in before.retired if one.review != "unreviewed")
        assert {one.id for one in after.retired} >= {one.id for one in before.retired}
        new = after.arguments[len(before.arguments) :]
        assert "Transport" in {one.theme for one in new}
        again = client.map("p", [{"id": "r", "text": rejected.text}], min_similarity=0.8)
        assert again["results"][0]["matches"] == []
        assert client.argument("p", merged.id).current_id == kept.id
        assert "own" in pushed(client, "p", under("Schools")[0]["id"])


def test_a_discovery_that_someone_judged_is_not_replaced_by_a_rerun(client, project):
    client.add_ads(project, under("Energy"))
    finish(client, client.start_discovery(project))
    before = client.arguments(project).arguments
    judge(client, project, under("Energy")[0]["id"], before[0].id, True)
    finish(client, client.start_discovery(project, merge_threshold=0))
    assert {one.id for one in client.arguments(project).arguments} >= {one.id for one in before}


def test_a_rerun_does_not_inherit_the_threshold_of_the_run_that_it_replaces(client, project):
    client.add_ads(project, under("Energy"))
    assert finish(client, client.start_discovery(project, threshold=0.71))["threshold"] == 0.71
    assert finish(client, client.start_discovery(project))["threshold"] != 0.71


def test_a_discovery_waits_for_review_and_goes_live_with_its_edits(client, project):
    client.add_ads(project, under("Energy"))
    job = client.wait(client.start_discovery(project, review=True, merge_threshold=0.3))
    assert (job.status, client.project(project).catalogue_version) == ("awaiting_review", 0)
    live, merged = (
        next(one["id"] for one in job.result["held"] if one["status"] == status)
        for status in ("live", "merged")
    )
    with pytest.raises(NotFound):
        client.accept_discovery(job, [{"op": "reject", "argument_id": "nothing"}])

    edits = [{"op": "reject", "argument_id": live}, {"op": "reject_merge", "argument_id": merged}]
    done = client.accept_discovery(job, edits, author="Ada")
    assert (done.status, done.result["catalogue_version"]) == ("succeeded", 1)
    assert [client.argument(project, id_).status for id_ in (live, merged)] == ["rejected", "live"]
    assert client.arguments(project).ads_pending == 0
    assert client.versions(project)[0].author == "Ada"
    with pytest.raises(Conflict, match="does not wait"):
        client.accept_discovery(job)


@pytest.mark.parametrize("summarise", [False, True])
def test_a_dry_run_foretells_the_calls_and_makes_none(llm_server, llm, summarise):
    client, project = llm_server.client, f"dry-{uuid.uuid4().hex[:8]}"
    client.put_project(project)
    client.add_ads(project, [ad | {"theme": project} for ad in under("Housing", "Transport")])
    settings = {"summarise": summarise, "rounds": 1}

    estimate = finish(client, client.start_estimate(project, **settings))
    assert (llm.requests, client.project(project).catalogue_version) == ([], 0)
    finish(client, client.start_discovery(project, **settings))
    sent = sum(len(str(request["messages"])) for request in llm.requests) / 3
    assert estimate["expected"]["calls"] == pytest.approx(len(llm.requests), rel=0.3)
    assert estimate["expected"]["prompt_tokens"] == pytest.approx(sent, rel=0.3)
