"""Storing and mapping ads over HTTP."""

import pytest

from talkpoint_core.errors import Conflict, NotFound, TooLarge

JOBS = "Wind farms create good jobs in rural towns."
RENT = "Rents are too high because we build too few homes."
CAKE = "Preheat the oven and whisk two eggs with the sugar."
ARGUMENTS = [{"text": JOBS, "theme": "Energy"}, {"text": RENT, "theme": "Housing"}]


@pytest.fixture
def catalogue(client, project):
    return client.add_arguments(project, ARGUMENTS)


def one(client, project, ad, **settings):
    return client.map(project, [ad], **settings)["results"][0]


def matched(result):
    return [match["text"] for match in result["matches"]]


def test_each_ad_gets_a_status_in_the_order_sent(client, project, catalogue):
    ads = [
        {"id": "a", "text": JOBS},
        {"id": "b", "text": CAKE},
        {"id": "c", "text": " "},
        {"id": "d", "text": {"not": "text"}},
        "not an ad",
    ]
    answer = client.add_ads(project, ads)
    assert answer["catalogue_version"] == 1
    assert [(result["id"], result["status"]) for result in answer["results"]] == [
        ("a", "matched"),
        ("b", "unmatched"),
        ("c", "no_text"),
        ("d", "rejected"),
        (None, "rejected"),
    ]
    assert answer["results"][0]["matches"][0]["similarity"] == pytest.approx(1, abs=1e-3)
    assert (client.project(project).ads, client.project(project).creatives) == (3, 2)
    assert [ad["id"] for ad in client.ads(project)] == ["a", "b", "c"]


def test_an_ad_is_pending_until_there_is_a_catalogue(client, project):
    [result] = client.add_ads(project, [{"id": "a/../b", "text": JOBS}])["results"]
    assert result["status"] == "pending"
    with pytest.raises(Conflict, match="no catalogue"):
        client.map(project, [{"id": "a", "text": JOBS}])
    client.add_arguments(project, ARGUMENTS)
    assert matched(client.ad(project, "a/../b")) == [JOBS]


def test_map_stores_nothing_and_agrees_with_ads_whatever_the_batch(client, project, catalogue):
    ads = [{"id": str(n), "text": f"{text} Day {n}."} for n in range(20) for text in [JOBS]]
    together = client.map(project, ads)["results"]
    assert client.project(project).ads == 0
    assert [client.add_ads(project, [ad])["results"][0] for ad in ads] == together


def test_an_ad_pushes_several_arguments_each_with_its_evidence(client, project, catalogue):
    text = f"😀 Hello friends!\n{RENT} {JOBS} Chip in $5."
    result = one(client, project, {"id": "a", "text": text})
    assert sorted(matched(result)) == [RENT, JOBS]
    for match in result["matches"]:
        evidence = match["evidence"]
        assert text[evidence["start"] : evidence["end"]] == evidence["text"] == match["text"]


@pytest.mark.parametrize("filler", [f"{CAKE} ", CAKE.replace(".", " ").lower()])
def test_an_argument_at_the_end_of_3000_words_is_found(client, project, catalogue, filler):
    text = f"{filler * 300}\nNew turbines have brought well-paid jobs to our rural county."
    result = one(client, project, {"id": "a", "text": text})
    assert matched(result) == [JOBS]
    assert result["matches"][0]["evidence"]["end"] == len(text)


def test_a_given_theme_limits_the_arguments(client, project, catalogue):
    client.add_arguments(project, [{"text": CAKE}])
    every = {"top_k": 100, "min_similarity": -1}
    assert len(matched(one(client, project, {"id": "a", "text": JOBS}, **every))) == 3
    themed = one(client, project, {"id": "a", "text": JOBS, "theme": "Housing"}, **every)
    assert sorted(matched(themed)) == [CAKE, RENT]
    unknown = one(client, project, {"id": "a", "text": JOBS, "theme": "Sport"})
    assert unknown["status"] == "unmatched"
    assert "Sport" in unknown["reason"]


def test_an_id_sent_again_updates_figures_and_loses_no_text(client, project, catalogue):
    spend = {"lower_bound": "0", "upper_bound": "99"}
    client.add_ads(project, [{"id": "a", "text": JOBS, "spend": spend, "bylines": "F", "x": "1"}])
    client.add_ads(project, [{"id": "a", "text": RENT, "spend": {"lower_bound": "100"}, "y": "2"}])
    notice = "This ad ran without a required disclaimer."
    client.add_ads(project, [{"id": "a", "text": notice}])
    ad = client.ad(project, "a")
    assert [creative["text"] for creative in ad["creatives"]] == [JOBS, RENT]
    assert ad["spend"] == {"lower_bound": 100, "upper_bound": None}
    assert (ad["funder"], ad["columns"]) == ("F", {"x": "1", "y": "2"})
    assert sorted(matched(ad)) == [RENT, JOBS]
    assert client.arguments(project).ads_matched == 1


def test_adding_arguments_again_changes_nothing(client, project, catalogue):
    assert client.add_arguments(project, ARGUMENTS[::-1]) == catalogue[::-1]
    assert client.project(project).catalogue_version == 1


def test_the_preset_is_fixed_once_there_are_ads(client, project):
    client.add_ads(project, [{"id": "a", "text": JOBS}])
    assert client.put_project(project, "default").ads == 1
    with pytest.raises(Conflict, match="default"):
        client.put_project(project, "paper")


def test_another_encoder_makes_a_new_version_with_the_same_ids(client, project, catalogue):
    client.put_project(project, "multilingual")
    answer = client.map(project, [{"id": "a", "text": "Los parques eólicos crean empleo rural."}])
    assert answer["catalogue_version"] == 2
    assert answer["results"][0]["matches"][0]["argument_id"] == catalogue[0].id


def test_errors_are_problem_documents_that_do_not_echo_the_input(server, client, project):
    with pytest.raises(NotFound, match="PUT /v1/projects/nowhere"):
        client.add_ads("nowhere", [])
    with pytest.raises(TooLarge, match="1000"):
        client.add_ads(project, [{}] * 1001)
    for body in [b'{"ads": "secret"}', b'{"ads": [], "min_similarity": NaN}', b"{secret", b"\xff"]:
        answer = server.http.post(
            f"/v1/projects/{project}/map",
            content=body,
            headers={"Content-Type": "application/json"},
        )
        assert answer.status_code in (400, 422)
        assert answer.headers["content-type"] == "application/problem+json"
        assert "secret" not in answer.text


def test_a_figure_that_cannot_be_read_is_kept_and_named_in_the_reason(client, project, catalogue):
    ad = {"id": "a", "text": JOBS, "start_date": "01/02/2024"}
    [result] = client.add_ads(project, [ad])["results"]
    assert (result["status"], "'start_date'" in result["reason"]) == ("matched", True)
    assert client.ad(project, "a")["columns"] == {"start_date": "01/02/2024"}


def test_age_brackets_that_are_not_metas_are_their_own_bands(client, project, catalogue, tmp_path):
    shares = [{"age": "18-29", "percentage": 0.25}, {"age": "45-64", "percentage": 0.75}]
    ad = {"id": "a", "text": JOBS, "demographic_distribution": shares, "spend": 120}
    client.add_ads(project, [ad])
    client.export(project, "report.html", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "18-29" in report
    assert "Spend, (none)" not in report
