"""Judging, editing and accepting, in the browser."""

from playwright.sync_api import expect
from tests.support.servers import EXAMPLES, finish


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator(".deck form:visible")).to_contain_text(then)


def test_matches_are_judged_by_keyboard_and_an_answer_can_be_changed(page, client, editable):
    asked = client.queue(editable, limit=3).questions
    page.goto(f"/projects/{editable}/judge")
    for key, then in [("y", 2), ("s", 3), ("y", 4), ("b", 3), ("n", 4)]:
        press(page, key, f"{then} of 10")
    assert {(one.ad_id, one.argument_id, one.correct) for one in client.judgements(editable)} == {
        (asked[0].ad_id, asked[0].arguments[0].argument_id, True),
        (asked[2].ad_id, asked[2].arguments[0].argument_id, False),
    }

    page.get_by_role("link", name="Arguments").last.click()
    page.wait_for_url("**/judge?kind=arguments")
    first, second, *_ = client.arguments(editable).arguments
    press(page, "y", "2 of 10")
    press(page, "n", "3 of 10")
    assert client.argument(editable, first.id).review == "approved"
    assert client.argument(editable, second.id).status == "rejected"


def test_a_judged_sample_gives_the_error_on_the_page_and_in_the_report(
    page, server, client, editable
):
    page.goto(f"/projects/{editable}/judge?kind=random")
    page.get_by_role("spinbutton", name="Ads").fill("60")
    with page.expect_navigation():
        page.get_by_role("button", name="Draw a sample").click()
    first, *rest = client.queue(editable, "random", 100).questions
    page.keyboard.press("2")
    press(page, "d", "2 of 10")
    stored = client.judgements(editable)
    assert len(stored) == len(first.arguments)
    assert [one.argument_id for one in stored if one.correct] == [first.arguments[1].argument_id]

    labels = [{"ad_id": q.ad_id, "argument_ids": [q.arguments[0].argument_id]} for q in rest]
    client.judge(editable, labels=labels)
    evaluation = client.evaluation(editable)
    page.goto(f"/projects/{editable}/accuracy")
    expect(page.locator(".figures")).to_contain_text(
        f"{evaluation.person.random.precision.estimate:.1%}"
    )
    assert "unmeasured" not in server.http.get(f"/v1/projects/{editable}/exports/report.html").text
    page.get_by_role("button", name="Calibrate").click()
    expect(page.get_by_role("link", name="Back to accuracy")).to_be_visible()
    expect(page.locator(".note")).to_have_text(client.jobs(editable)[0].result["message"])


def test_an_argument_is_reworded_merged_and_rolled_back(page, client, editable):
    mine, other, *_ = client.arguments(editable).arguments
    page.goto(f"/projects/{editable}/arguments/{mine.id}")
    page.get_by_text("Edit, merge or reject").click()
    page.get_by_label("Wording").fill("Sunshine is free.")
    page.get_by_label("Your name").first.fill("Desk")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sunshine is free.")

    page.get_by_text("Edit, merge or reject").click()
    page.get_by_label("Merge it into").select_option(other.id)
    client.add_arguments(editable, [{"text": "Somebody else was quicker."}])
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("version")
    assert client.argument(editable, mine.id).status == "live"

    page.reload()
    page.get_by_text("Edit, merge or reject").click()
    page.get_by_label("Merge it into").select_option(other.id)
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("This argument was merged")).to_be_visible()
    assert client.argument(editable, mine.id).current_id == other.id
    assert client.versions(editable)[0].author == "Desk"

    page.get_by_role("link", name="History").click()
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Roll back to this").last.click()
    expect(page.get_by_role("heading", name="Version 5")).to_be_visible()
    restored = client.argument(editable, mine.id)
    assert (restored.status, restored.text) == ("live", mine.text)


def test_a_codebook_is_imported_and_a_proposal_accepted(page, client, project, tmp_path):
    finish(client, client.start_import(project, EXAMPLES / "ads.csv"))
    (tmp_path / "codebook.csv").write_text("text\nSolar power lowers bills.\n")
    page.goto(f"/projects/{project}/catalogue")
    page.get_by_label("A CSV").set_input_files(tmp_path / "codebook.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("link", name="Solar power lowers bills.")).to_be_visible()

    page.get_by_role("link", name="Proposals").click()
    page.get_by_role("button", name="Look for more now").click()
    page.get_by_role("link", name="See the proposals").click()
    page.get_by_label("Wording").first.fill("A wording of our own.")
    for button in ("Accept", "Dismiss"):
        with page.expect_navigation():
            page.get_by_role("button", name=button).first.click()
    assert "A wording of our own." in [one.text for one in client.arguments(project).arguments]
    assert len(client.proposals(project, "dismissed")) == 1


def test_a_discovery_is_estimated_and_then_waits_for_review(page, client, project):
    finish(client, client.start_import(project, EXAMPLES / "ads.csv"))
    page.goto(f"/projects/{project}/data")
    page.get_by_role("button", name="Estimate the cost").click()
    expect(page.get_by_role("heading", name="An estimate")).to_be_visible()

    page.goto(f"/projects/{project}/data")
    page.get_by_label("Let me review").check()
    page.get_by_role("button", name="Discover", exact=True).click()
    expect(page.get_by_role("heading", name="Review the result")).to_be_visible()
    unwanted = page.locator("label.check").first
    unwanted.click()
    text = unwanted.inner_text()
    assert client.project(project).catalogue_version == 0
    page.get_by_role("button", name="Publish the rest").click()
    expect(page.get_by_role("link", name="See the findings")).to_be_visible()
    live = [one.text for one in client.arguments(project).arguments]
    assert live
    assert text not in live
