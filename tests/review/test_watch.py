import base64
import time
from datetime import date

import pytest
from standardwebhooks import Webhook
from tests.support.llm import Reply, StandInLlm
from tests.support.review import edit, judge, pushed
from tests.support.servers import Server, finish

from talkpoint_core.errors import Conflict, InvalidInput, NotFound
from talkpoint_orchestrator.review.settings import WatchSettings

SECRET = "whsec_" + base64.b64encode(b"a secret that only these tests use").decode()
TREND = [
    {"id": f"t{day}", "text": text, "funder": f"Fund {day % 2}", "start_date": f"2026-03-0{day}"}
    for day, text in enumerate(
        [
            "Plastic bags are choking our oceans and killing sea life.",
            "Sea life is dying because plastic bags pollute our oceans.",
            "Plastic bags in the ocean kill turtles and other sea life.",
            "Our oceans are full of plastic bags that kill marine animals.",
            "Plastic bag waste pollutes the ocean and kills marine life.",
            "Marine life is being killed by the plastic bags in our oceans.",
        ],
        2,
    )
]


def eventually(read):
    deadline = time.monotonic() + 120
    while not (value := read()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def scan(client, project):
    return finish(client, client.start_scan(project))["opened"]


def told(events):
    return [(one.type, one.data.get("ad_id"), one.data["argument_id"]) for one in events]


def test_distinct_voices_make_a_proposal_and_accepting_it_maps_their_ads(client, small):
    script = "Congress must cap insulin prices for patients in District {} right now."
    client.add_ads(
        small, [{"id": f"copy{n}", "text": "Tariffs hurt our farmers."} for n in range(500)]
    )
    client.add_ads(small, [{"id": f"near{n}", "text": script.format(n)} for n in range(20)])
    assert scan(client, small) == []

    client.add_ads(small, TREND)
    [id_] = scan(client, small)
    assert scan(client, small) == []
    [proposal] = client.proposals(small)
    assert (proposal.id, proposal.ads, proposal.first_seen) == (id_, 6, date(2026, 3, 2))
    assert [(one.name, one.ads) for one in proposal.funders] == [("Fund 0", 3), ("Fund 1", 3)]
    assert {(one.ad_id, one.text) for one in proposal.quotes} < {
        (a["id"], a["text"]) for a in TREND
    }
    assert [one.data["id"] for one in client.feed(small) if one.type == "proposal.opened"] == [id_]

    [argument] = client.accept_proposal(small, id_, theme="Oceans").arguments
    assert (argument.text, argument.theme) == (proposal.text, "Oceans")
    assert all(pushed(client, small, ad["id"]) == [argument.id] for ad in TREND)
    assert client.proposals(small, "accepted")[0].argument_id == argument.id
    with pytest.raises(Conflict, match="accepted already"):
        client.accept_proposal(small, id_, text="Other words.")
    with pytest.raises(NotFound):
        client.dismiss_proposal(small, "nothing")
    assert (scan(client, small), client.project(small).catalogue_version) == ([], 2)


def test_a_proposal_lapses_once_covered_and_a_dismissed_one_stays_away(client, small):
    client.add_ads(small, TREND)
    [id_] = scan(client, small)
    edit(client, small, "add", id="own", text=client.proposals(small)[0].text)
    assert (scan(client, small), client.proposals(small)) == ([], [])
    client.dismiss_proposal(small, id_)
    client.roll_back(small, 1, base_version=2)
    client.add_ads(small, [{"id": "more", "text": "Plastic bags kill the life in our oceans."}])
    assert (scan(client, small), client.proposals(small)) == ([], [])


def test_a_discovery_does_not_bring_back_a_dismissed_proposal(client, small):
    client.add_ads(small, TREND)
    [id_] = scan(client, small)
    client.dismiss_proposal(small, id_)
    finish(client, client.start_discovery(small))
    assert [pushed(client, small, ad["id"]) for ad in TREND] == [[]] * len(TREND)


def test_a_proposal_lapses_with_the_ad_that_worded_it(client, small):
    client.add_ads(small, TREND)
    [id_] = scan(client, small)
    [proposal] = client.proposals(small)
    client.delete_ad(small, next(ad["id"] for ad in TREND if ad["text"] == proposal.text))
    assert client.proposals(small) == []
    with pytest.raises(Conflict, match="deleted ad"):
        client.accept_proposal(small, id_)


def test_a_deleted_ads_tidied_sentence_leaves_the_feed_and_never_returns(client, project):
    ads = [ad | {"text": "But " + ad["text"].lower().replace("ocean", "#ocean")} for ad in TREND]
    client.add_ads(project, ads)
    finish(client, client.start_discovery(project))
    argument = client.arguments(project).arguments[0]
    assert all(argument.text not in ad["text"] for ad in ads)
    assert sum(one.data["text"] == argument.text for one in client.feed(project)) > 1

    assert client.delete_ad(project, argument.origin.sources[0].ad_id).arguments == [argument.id]
    assert all(one.data.get("text") != argument.text for one in client.feed(project))
    with pytest.raises(Conflict, match="deleted ad"):
        edit(client, project, "approve", argument.id)
    client.roll_back(project, 1, base_version=2)
    assert client.argument(project, argument.id).status == "withdrawn"


def test_the_feed_tells_each_match_once_and_takes_back_what_no_longer_holds(client, small):
    first = list(client.feed(small))
    assert len(first) == 4
    assert first[0].data["evidence"] == client.ad(small, "bills")["matches"][0]["evidence"]
    edit(client, small, "add", text="Trains should run at night.")
    assert list(client.feed(small)) == first

    edit(client, small, "reject", "buses")
    judge(client, small, "cake", "bills", True)
    later = list(client.feed(small, first[-1].cursor))
    assert told(later) == [("match.removed", "buses", "buses"), ("match.added", "cake", "bills")]
    edit(client, small, "approve", "buses")
    assert told(client.feed(small, later[-1].cursor)) == [("match.added", "buses", "buses")]


def test_signed_webhooks_outlast_a_failing_target_and_a_restart(tmp_path, fill):
    with StandInLlm(lambda _: Reply({}, 503)) as target:
        settings = {"webhook_urls": target.url, "webhook_secret": SECRET, "watch_seconds": 0.2}
        with Server(tmp_path, **settings) as server:
            client = server.client
            fill(client, "p")
            assert eventually(lambda: client.webhooks("p")[0].error) == "HTTP 503"
            server.kill()
            refused = len(target.requests)
            target.answer = lambda _: Reply({})
            server.start()
            client.add_ads("p", TREND)
            eventually(lambda: target.requests[-1]["type"] == "proposal.opened")
            events = list(client.feed("p"))

    assert [one["id"] for one in target.requests[refused:]] == [one.id for one in events]
    assert target.requests[0] == target.requests[refused]
    for event, headers in zip(events[:4], target.headers[refused:], strict=False):
        assert Webhook(SECRET).verify(event.model_dump_json(), dict(headers))["id"] == event.id


def test_webhooks_need_a_secret_that_can_sign():
    for secret in (None, "whsec_c2hvcnQ=", "not base64!"):
        with pytest.raises(InvalidInput, match="TALKPOINT_WEBHOOK_SECRET"):
            WatchSettings(webhook_urls="https://example.org/hook", webhook_secret=secret)
