import json
from dataclasses import astuple
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkpoint_core.ads import Ad, Rejected
from talkpoint_ingest import parse_record
from talkpoint_ingest.names import FIELDS


@pytest.mark.parametrize("text", ["  Two\r\n lines ", "NA", '["a"]', "e\u0301", "12.0"])
@pytest.mark.parametrize("ad_id", [" a1 ", "NA", "007"])
def test_strings_are_taken_as_sent(ad_id, text):
    assert parse_record({"id": ad_id, "text": text}) == Ad(ad_id, (text,))


@pytest.mark.parametrize("ad_id", [12, 12.0, "12.0"])
def test_a_numeric_id_becomes_text(ad_id):
    assert parse_record({"id": ad_id}).id == "12"


@pytest.mark.parametrize("rest", [{}, {"text": None}, {"text": " \n"}, {"text": "{{a}}"}])
def test_an_ad_may_have_no_text(rest):
    assert parse_record({"id": "a1", **rest}) == Ad("a1")


@pytest.mark.parametrize(
    "rest",
    [
        *({"text": text} for text in (5, float("nan"), True, {}, {"a": 1}, ["a"], "a" * 200_001)),
        {"ad_creative_bodies": ["a", 5]},
        {"texts": [str(n) for n in range(201)]},
        {"text": "a", "theme": {"a": 1}},
        {"text": "a", "deep": reduce(lambda inner, _: [inner], range(5000), 1)},
        {"text": "a", "long": "a" * 1_000_001},
        {"message": "a", "content": "b"},
        {str(n): n for n in range(2001)},
    ],
    ids=lambda rest: next(reversed(rest)),
)
def test_bad_content_is_rejected_under_its_id(rest):
    result = parse_record({"id": "a1", **rest})
    assert (type(result), result.id) == (Rejected, "a1")


@pytest.mark.parametrize("ad_id", [True, ["a"], "a" * 256, "a\0", "\ud800"], ids=ascii)
def test_a_bad_id_is_rejected(ad_id):
    result = parse_record({"id": ad_id, "text": "a"})
    assert (type(result), result.id) == (Rejected, None)


def test_the_apis_own_names_win():
    ad = parse_record(
        {"id": "a", "ad_archive_id": "1", "text": "x", "body": "y", "columns": {"k": 1}}
    )
    assert ad == Ad("a", ("x",), columns='{"ad_archive_id":"1","body":"y","k":"1"}')


def test_a_record_reads_as_it_does_in_a_file(read):
    record = {
        "ad_creative_bodies": ["a", "b"],
        "bylines": ["One", "Two"],
        "ad_delivery_start_time": "2020-10-07T07:00:00+0000",
        "impressions": {"lower_bound": "1000000"},
        "demographic_distribution": [{"percentage": "1", "age": "65+", "gender": "male"}],
    }
    ad = parse_record(record)
    assert [ad] == read(json.dumps(record)).ads
    assert (ad.funder, ad.impressions_lower, ad.impressions_upper) == ("One, Two", 1e6, None)


KEYS = st.sampled_from(
    [names[0] for names in FIELDS.values()]
    + ["id", "text", "texts", "title", "languages", "columns", "other", "\ud800", ""]
    + ["lower_bound", "upper_bound", "percentage", "region", "age"]
)
PIECES = [*"[]{}'\",:.-+e019 \0\ud800²٣", "lower_bound: ", "\\ud800", "\\u0000", "mar", "{{a}}"]
SCALARS = st.one_of(
    st.none(),
    st.booleans(),
    st.floats(),
    st.integers() | st.just(10**400),
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=5
)


@settings(max_examples=300)
@given(st.dictionaries(KEYS, VALUES, max_size=4))
def test_any_record_gives_something_that_can_be_stored(record):
    result = parse_record(record)
    stored = json.dumps(astuple(result), default=str, allow_nan=False, ensure_ascii=False)
    assert b"\\u0000" not in stored.replace("\\\\", "").encode()
