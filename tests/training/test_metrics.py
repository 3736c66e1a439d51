import numpy as np
import pytest
from training import metrics
from training.datasets import ClaimPair, Statement, Topic


def table(scores):
    return lambda ads, arguments: np.array([[scores[ad, a] for a in arguments] for ad in ads])


def test_top_half_ap_is_scaled_by_the_share_that_is_right():
    similarity = np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.1], [0.1, 0.2]])
    right = np.array([[False, False], [False, True], [True, False], [False, True]])
    assert metrics.top_half_ap(similarity, right) == pytest.approx(0.5 * 0.5)


def test_an_undecided_pair_is_wrong_when_strict_and_right_when_relaxed():
    own = frozenset(["k"])
    statements = [
        statement
        for side in (1, -1)
        for statement in (
            Statement("point", side, own, is_key_point=True),
            Statement("near", side, undecided=own),
            Statement("far", side, own),
        )
    ]
    similarity = table({("near", "point"): 0.9, ("far", "point"): 0.1})
    assert metrics.key_point_map([Topic("t", tuple(statements))], similarity) == (0, 1)


def test_macro_ap_skips_an_argument_that_no_ad_makes():
    right = np.array([[True, False], [False, False]])
    assert metrics.macro_ap(np.array([[0.9, 0.5], [0.1, 0.5]]), right) == 1


def test_matches_need_both_the_threshold_and_the_margin():
    matched = metrics.select_matches(np.array([[0.9, 0.85, 0.6], [0.4, 0.4, 0.1]]), 0.5, 0.1)
    assert matched.tolist() == [[True, True, False], [False, False, False]]
    right = np.array([[True, False, False], [True, False, False]])
    assert metrics.micro_f1(matched, right) == 0.5


def test_an_ad_against_the_claim_has_the_opposite_as_its_own_side():
    pair = ClaimPair("subject", "yes", "no", ("for",), ("against",))
    scores = {
        ("for", "yes"): 0.8,
        ("for", "no"): 0.6,
        ("against", "yes"): 0.1,
        ("against", "no"): 0.7,
    }
    own, opposite = metrics.side_similarities([pair], table(scores))
    assert metrics.opposite_rates(own, opposite, threshold=0.5) == (1, 1, 0.5)
