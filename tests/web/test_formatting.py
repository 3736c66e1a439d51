import html
import re

from hypothesis import given
from hypothesis import strategies as st

from talkpoint_insights.formatting import bounds, highlighted, untagged


def test_a_title_drops_a_digest_but_not_a_date():
    assert untagged("ads-3fa9c012") == untagged("ads-31415926") == "ads"
    assert untagged("ads-20240131") == "ads-20240131"


@given(st.text("<>&\"'a 🙂", max_size=20), st.lists(st.tuples(*[st.integers(0, 20)] * 2)))
def test_marking_keeps_the_text_and_marks_just_the_evidence(text, pairs):
    spans = [sorted(min(at, len(text)) for at in pair) for pair in pairs]
    marked = str(highlighted(text, [{"start": start, "end": end} for start, end in spans]))
    pieces = re.split(r"</?mark>", marked)
    assert not re.search("[<>]", "".join(pieces))
    assert html.unescape("".join(pieces)) == text
    inside = (c for at, c in enumerate(text) if any(start <= at < end for start, end in spans))
    assert html.unescape("".join(pieces[1::2])) == "".join(inside)


@given(st.floats(0, 1e11), st.floats(0, 1e11))
def test_a_shortened_range_holds_the_exact_one(lower, width):
    shown = bounds({"lower_bound": lower, "upper_bound": lower + width})
    sizes = {"": 1, "k": 10**3, "m": 10**6, "bn": 10**9}
    found = re.findall(r"([\d.]+)([a-z]*)", shown.replace(",", ""))
    ends = [round(float(digits) * sizes[unit]) for digits, unit in found]
    assert 0.99 * lower - 1 <= ends[0] <= lower
    assert lower + width <= ends[-1] <= 1.01 * (lower + width) + 1


def test_an_open_end_stays_open():
    assert bounds({"lower_bound": 1_000_000, "upper_bound": None}) == "1m or more"
