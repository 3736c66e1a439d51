"""The gateway's app against a stand-in upstream."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.testclient import TestClient
from tests.support.llm import Reply, StandInLlm, completion, echo, failure

from talkpoint_llm_gateway.app import create_app
from talkpoint_llm_gateway.prompting import render
from talkpoint_llm_gateway.settings import GatewaySettings
from talkpoint_llm_gateway.tokens import estimate_tokens

CHAT = {"messages": [{"role": "user", "content": "Hello"}]}
AD = "Wind farms create good jobs."


@pytest.fixture
def start(llm, tmp_path):
    with ExitStack() as stack:

        def start(**settings):
            app = create_app(GatewaySettings(data_dir=tmp_path, **llm.settings | settings))
            return stack.enter_context(TestClient(app, "http://localhost"))

        yield start


def chat(gateway, **fields):
    return gateway.post("/v1/chat/completions", json=CHAT | fields)


def write(gateway, ad=AD, summarise=False, **run):
    body = {"run": {"id": "r", **run}, "theme": "Energy", "exemplars": [ad], "summarise": summarise}
    return gateway.post("/v1/arguments", json=body)


def test_the_cache_outlasts_the_gateway_and_is_keyed_on_request_model_and_server(start, llm):
    first, gateway = chat(start()).json(), start()
    assert chat(gateway).json() == first
    assert len(llm.requests) == 1
    for change in [{"seed": 1}, {"max_tokens": 5}, {"model": "other"}, {"new_field": True}]:
        chat(gateway, **change)
    assert len(llm.requests) == 5
    with StandInLlm() as other:
        chat(start(llm_base_url=other.url))
        assert len(other.requests) == 1


def test_identical_requests_in_flight_share_one_call(start, llm):
    llm.answer = lambda request: time.sleep(0.3) or echo(request)
    gateway = start()
    with ThreadPoolExecutor(8) as pool:
        assert {a.status_code for a in pool.map(lambda _: chat(gateway), range(8))} == {200}
    assert len(llm.requests) == 1


@pytest.mark.parametrize(
    ("replies", "reason"),
    [
        ([completion(None, refusal="No.")], "refused"),
        ([completion('{"they_claim_that": "Wind', "length")], "cut off"),
        ([completion("", "content_filter")], "filter"),
        ([failure(400, "content_filter")], "filter"),
        ([completion("")], "empty"),
        ([completion("Sure!"), completion({"they_claim_that": 3})], "schema"),
        ([Reply(b"<html>")] * 3, "not a chat completion"),
    ],
)
def test_a_bad_answer_fails_visibly_and_is_not_cached(start, llm, replies, reason):
    gateway, llm.script = start(), list(replies)
    problem = write(gateway).json()
    assert problem["type"] == "urn:talkpoint:bad-llm-answer"
    assert reason in problem["detail"]
    assert write(gateway).json()["text"] == AD


def test_a_retry_waits_as_long_as_the_server_asks(start, llm):
    arrivals = []

    def answer(request):
        arrivals.append(time.monotonic())
        return echo(request) if arrivals[1:] else failure(429, "slow_down", retry_after="1.2")

    llm.answer = answer
    assert chat(start()).status_code == 200
    assert arrivals[1] - arrivals[0] >= 1.15


@pytest.mark.parametrize(
    ("reply", "status", "calls"),
    [
        (failure(429, "insufficient_quota"), 402, 1),
        (failure(401, "invalid_api_key"), 502, 1),
        (failure(500, "server_error", retry_after_ms="1"), 502, 3),
    ],
)
def test_only_passing_failures_are_retried_and_only_so_often(start, llm, reply, status, calls):
    llm.answer = lambda _: reply
    assert chat(start(llm_retries=2)).status_code == status
    assert len(llm.requests) == calls


def test_a_call_above_the_limit_on_tokens_is_refused(start):
    gateway = start(llm_tokens_per_minute=60_000)
    assert "TOKENS_PER_MINUTE" in chat(gateway, max_tokens=70_000).json()["detail"]


def test_usage_is_counted_and_a_budget_is_never_passed(start, llm):
    gateway = start(llm_usd_per_million_in=1, llm_usd_per_million_out=10)
    statuses = [write(gateway, f"{AD} {n}", budget={"tokens": 1500}).status_code for n in range(20)]
    calls = statuses.count(200)
    assert 0 < calls == len(llm.requests) <= 1500 / 120
    assert statuses[-1] == 402
    assert write(gateway, f"{AD} 0", budget={"tokens": 1}).status_code == 200
    assert gateway.get("/v1/usage/r").json() == {
        "calls": calls,
        "cache_hits": 1,
        "prompt_tokens": 100 * calls,
        "completion_tokens": 20 * calls,
        "usd": pytest.approx(300e-6 * calls),
    }


def test_the_talking_point_comes_from_the_summary(start, llm):
    llm.script = [
        completion({"their_shared_claim_is_that": "They say that turbines employ people."})
    ]
    assert (
        write(start(), summarise=True).json()["summary"] == "They say that turbines employ people."
    )
    first, second = (request["messages"][-1]["content"] for request in llm.requests)
    assert AD in first
    assert "Energy" in first
    assert AD not in second
    assert "turbines employ people" in second


def test_openais_key_goes_to_no_other_server_and_alone_starts_nothing(start, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    chat(start())
    assert "sk-private" not in str(llm.headers[0])
    assert chat(start(llm_model=None)).status_code == 409
    assert len(llm.requests) == 1


PIECES = st.sampled_from(['"', "\n", "\\", "<|im_end|>", "{{ 7*7 }}", "😀" * 900, "word " * 900])


@given(st.lists(st.lists(PIECES | st.text(), min_size=1).map("".join), min_size=1, max_size=5))
def test_ads_stay_quoted_and_within_the_budget(ads):
    messages = render("summary", 1000, {"theme": ["Energy"], "ads": ads})
    assert sum(estimate_tokens(message["content"].encode()) for message in messages) <= 1000
    quoted = [line for line in messages[1]["content"].splitlines() if line.startswith("Ad ")]
    assert [line.count('"') for line in quoted] == [2] * len(ads)
    assert "<|" not in messages[1]["content"]
