"""The clusterer's logic, on vectors made to order."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from talkpoint_clusterer.kmeans import cluster_creatives
from talkpoint_clusterer.merging import propose_merges
from talkpoint_clusterer.near_copies import group_near_copies
from talkpoint_clusterer.wording import candidate_sentences
from talkpoint_core.contracts.clusterer import Creative, MergeRequest
from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.vectors import unit


def creatives(vectors):
    return [
        Creative(
            text=f"Ad {n}",
            ads=1,
            passages=Passages(spans=[(0, 2)], quotable_from=0, vectors=v[None]),
        )
        for n, v in enumerate(unit(vectors))
    ]


@pytest.mark.parametrize("k", [1, 2, 4, 7])
def test_k_means_finds_k_and_the_five_nearest_each_centroid(k):
    random = np.random.default_rng(k)
    vectors = unit(
        random.normal(size=(k, 256)).repeat(20, axis=0) + random.normal(size=(20 * k, 256))
    )
    clusters = cluster_creatives(creatives(vectors), seed=0)
    assert [cluster.creatives for cluster in clusters] == [20] * k
    for cluster in clusters:
        nearest = np.argsort(-vectors @ cluster.centroid[0])[:5]
        assert [quote.creative for quote in cluster.exemplars] == nearest.tolist()


@pytest.mark.parametrize("vectors", [np.eye(1), np.eye(2), np.eye(3), np.ones((30, 4))])
def test_few_or_identical_creatives_are_one_cluster(vectors):
    [cluster] = cluster_creatives(creatives(vectors), seed=0)
    assert cluster.creatives == len(vectors)


def merges(texts, angles, counts, settled=0, guard=False):
    radians = np.radians(angles)
    request = MergeRequest(
        texts=texts,
        vectors=unit(np.column_stack([np.cos(radians), np.sin(radians)])),
        settled=settled,
        creatives=counts,
        threshold=0.7,
        keep_opposites_apart=guard,
    )
    return [(merge.kept, merge.merged) for merge in propose_merges(request)]


def test_the_larger_argument_keeps_its_wording_and_merges_do_not_chain():
    assert merges(list("abc"), [0, 40, 80], [2, 5, 9]) == [(2, 1)]
    assert merges(list("abc"), [0, 30, 70], [5, 9], settled=1) == [(0, 1)]


@given(st.lists(st.tuples(st.integers(0, 180), st.integers(1, 9)), min_size=1, max_size=12))
def test_what_is_kept_is_never_merged_and_has_no_near_twin(arguments):
    angles, counts = map(list, zip(*arguments, strict=True))
    found = merges(["x"] * len(angles), angles, counts)
    kept = set(range(len(angles))) - {merged for _, merged in found}
    assert all(a in kept and counts[a] >= counts[b] for a, b in found)
    assert all(abs(angles[a] - angles[b]) > 45 for a in kept for b in kept if a != b)


@pytest.mark.parametrize(
    ("texts", "merged"),
    [
        (["Mandates protect our children.", "Mandates harm our children."], False),
        (["The levy works.", "The levy doesn’t work."], False),
        (["Vote yes on the levy.", "Vote no on the levy."], False),
        (["Solar raises your bills.", "Solar lowers your bills."], False),
        (["Solar cuts your bills.", "Solar lowers your bills."], True),
    ],
)
def test_opposites_do_not_merge_however_near_their_vectors(texts, merged):
    assert bool(merges(texts, [0, 1], [1, 1], guard=True)) == merged


def test_another_name_in_a_script_is_a_copy_but_another_side_is_not():
    sentences = [
        "Families in Ohio will save $300 a year with this plan.",
        "Families in New Mexico will save $410 a year with this plan.",
        "Please vote YES on the school levy this fall.",
        "Please vote NO on the school levy this fall.",
        "Families in Ohio will lose $300 a year with this plan.",
    ]
    assert group_near_copies(sentences, unit(np.ones((5, 2)))) == [[0, 1], [2], [3], [4]]


def test_appeals_links_and_fragments_are_no_candidates():
    ad = (
        "Hi there!\n🚨 BREAKING: Wind power is cheaper than coal. https://example.org/a\n"
        "Did you know that? Learn more at example.org today. Will you chip in $5 before midnight.\n"
        "But @[1234:2048:Acme Power] keeps **raising** rates #energy #bills"
    )
    assert candidate_sentences(ad) == [
        "Wind power is cheaper than coal.",
        "Acme Power keeps raising rates",
    ]


@pytest.mark.parametrize(
    "claim", ["Thanks to the new law, bills are lower.", "Texas is #1 in wind power."]
)
def test_a_claim_that_resembles_an_appeal_or_a_hashtag_is_kept_whole(claim):
    assert candidate_sentences(claim) == [claim]
