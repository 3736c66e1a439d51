"""Whether a shift is more than noise, on ads where the truth is known."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from talkpoint_core.contracts.analyses import EventQuery
from talkpoint_insights.events import adjust, event
from talkpoint_insights.snapshot import Snapshot


def shifts(creatives):
    """Each creative is its funder, its ads before the date, and its ads after."""
    ads, links = [], []
    for name, (funder, before, after) in enumerate(creatives):
        for day in ["2024-07-20"] * before + ["2024-07-21"] * after:
            ads.append((len(ads), day, str(len(ads)), None, funder, *[None] * 9))
            links.append((ads[-1][2], str(name), 0, False))
    snapshot = Snapshot.empty().with_ads(ads).with_matches(None, links, [])
    found = event(snapshot, EventQuery(date="2024-07-21", by="funder", top=100))
    return {shift.key: shift for shift in found.top_before + found.top_after}


def test_without_copies_it_is_the_chi_squared_test():
    table = {"a": (30, 60), "b": (170, 140)}
    found = shifts(
        [(name, 1, 0) for name, (n, _) in table.items() for _ in range(n)]
        + [(name, 0, 1) for name, (_, n) in table.items() for _ in range(n)]
    )
    expected = stats.chi2_contingency(list(table.values()), correction=False).pvalue
    assert found["a"].p_value == pytest.approx(expected)
    assert found["a"].significant
    assert found["a"].change == pytest.approx(0.15)


def test_a_flood_of_copies_is_no_trend():
    steady = [("a", 1, 0), ("a", 0, 1)] * 10 + [("b", 1, 0), ("b", 0, 1)] * 100
    found = shifts([*steady, ("a", 0, 300)])["a"]
    assert found.change > 0.6
    assert not found.significant
    assert shifts([*steady, *[("a", 0, 1)] * 60])["a"].significant


def test_small_samples_are_flagged_and_not_tested():
    found = shifts([("a", 1, 0)] * 10 + [("b", 0, 1)] * 10)["b"]
    assert (found.change, found.small_sample, found.p_value) == (1, True, None)


def test_noise_is_seldom_called_a_shift():
    rng = random.Random(0)

    def creative():
        copies = min(int(rng.paretovariate(1.1)), 60)
        return rng.choice("aaaabbcdefgh"), *rng.choice([(copies, 0), (0, copies), (0, copies)])

    runs = [shifts([creative() for _ in range(200)]) for _ in range(80)]
    assert sum(any(shift.significant for shift in run.values()) for run in runs) <= 4
    assert all(run["a"].p_value is not None for run in runs)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_q_values_are_benjamini_and_hochbergs(p_values):
    assert adjust(p_values) == pytest.approx(list(stats.false_discovery_control(p_values)))
