import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkpoint_core.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sen. Smith backs U.S. farms.", "So do we!", "Will you?"],
        ["It costs $3.50 a day.", "See example.org/a.b today."],
        ['They said "no."', "We said yes."],
        ["风电创造就业。", "请支持我们！"],
    ],
)
def test_finds_sentences(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_a_line_break_ends_a_sentence_even_where_an_export_dropped_it():
    text = "Big news\nRents are too high.Build more homes."
    found = [text[start:end] for start, end in split_sentences(text)]
    assert found == ["Big news", "Rents are too high.", "Build more homes."]


@given(st.text(st.sampled_from(list('aAz9 .!?\n"é。😀')) | st.characters()))
def test_spans_are_in_order_trimmed_and_hold_every_word(text):
    spans = split_sentences(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in spans)
    kept = "".join(text[start:end] for start, end in spans)
    assert re.findall(r"\w", kept) == re.findall(r"\w", text)
