"""The app on a server that needs keys."""

import httpx
import pytest
from playwright.sync_api import expect
from tests.support.servers import Server

OWNER = "an-owners-key-for-the-browser-tests"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("locked"), api_key=OWNER) as running:
        for name in ("ours", "theirs"):
            running.client.put_project(name)
            running.client.add_arguments(name, [{"text": f"The wind is {name}."}])
        yield running


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Sign in").click()


def test_a_reader_of_one_project_can_do_nothing_else(page, locked):
    made = locked.client.call("POST", "/keys", {"name": "desk", "role": "read", "project": "ours"})
    page.goto(f"{locked.url}/projects/ours/map")
    sign_in(page, "not the key")
    expect(page.get_by_role("alert")).to_contain_text("does not know that key")
    sign_in(page, made["secret"])

    page.get_by_label("Text of the ad").fill("The wind is ours.")
    page.get_by_role("button", name="Match").click()
    expect(page.get_by_role("heading", name="It pushes 1 argument")).to_be_visible()
    assert page.evaluate("document.cookie") == ""

    page.goto(f"{locked.url}/")
    page.get_by_role("link", name="Data and exports").click()
    page.get_by_role("button", name="Discover", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("role 'write'")
    assert page.goto(f"{locked.url}/projects/theirs/catalogue").status == 403

    page.goto(f"{locked.url}/projects/ours")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/login")
    page.goto(f"{locked.url}/projects/ours")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


@pytest.mark.parametrize("elsewhere", ["//example.invalid", "https://example.invalid", "/\\x"])
def test_signing_in_never_leads_off_the_server(locked, elsewhere):
    answer = httpx.post(
        f"{locked.url}/login", params={"next": elsewhere}, data={"key": OWNER}, trust_env=False
    )
    assert (answer.status_code, answer.headers["location"]) == (303, "/")


def test_the_report_is_made_with_the_callers_key(locked, tmp_path):
    locked.client.export("ours", "report.html", tmp_path / "report.html")
    assert "The wind is ours." in (tmp_path / "report.html").read_text("utf-8")
