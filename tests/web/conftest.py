import pytest
from playwright.sync_api import expect
from tests.support.browser import chromium
from tests.support.servers import discover_example

PATIENCE_MS = 300_000


# Playwright runs an event loop of its own, which must be gone before an async test starts.
@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, server):
    """A tab that fails its test on a script error, a breach of the policy or an outside request."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1300, "height": 900})
    context.set_default_timeout(PATIENCE_MS)
    tab, faults = context.new_page(), []
    tab.on("pageerror", faults.append)
    tab.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    own = ("http://127.0.0.1:", "file:")
    tab.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    yield tab
    context.close()
    assert not faults


@pytest.fixture
def editable(client, project):
    """Like `example`, but the test's own."""
    discover_example(client, project)
    return project


@pytest.fixture(scope="session")
def pages():
    """Every page of a project that needs no id, after `/projects/NAME`."""
    names = "arguments audiences audiences?by=region&age=55 funders timeline?date=2026-03-01 ads"
    names += (
        " ad-map ad-map?colour=argument_id labels map accuracy proposals catalogue history data"
    )
    names += " funders?by=page"
    kinds = ["informative", "random", "quartiles", "arguments", "merges"]
    return ["", *(f"/{name}" for name in names.split()), *(f"/judge?kind={k}" for k in kinds)]
