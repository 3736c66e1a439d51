from collections import Counter

from training.batches import Example, one_pass
from training.datasets import (
    BENCHMARKS,
    WRITTEN,
    ClaimPair,
    load_chatter,
    load_claim_pairs,
    topics_from_pairs,
)
from training.losses import Relation, relation

PAIRS = load_claim_pairs(*sorted(WRITTEN.glob("subjects-*.jsonl")))


def test_a_pass_holds_each_ad_once_and_beside_its_claim():
    topics = topics_from_pairs(PAIRS[-60:], load_chatter())
    for both_sides in (False, True):
        batches = one_pass(topics, 0, both_sides=both_sides)
        ads = Counter()
        for batch in batches:
            claims = {(t, s.arguments) for t, s in batch if s.is_key_point}
            texts = [(t, s) for t, s in batch if s.arguments and not s.is_key_point]
            assert {(t, s.arguments) for t, s in texts} <= claims
            ads.update(s.text for _, s in texts)
        assert ads == Counter(t for pair in PAIRS[-60:] for t in pair.ads_for + pair.ads_against)


def test_an_ad_matches_its_claim_and_nothing_else_of_its_subject():
    pairs = [
        ClaimPair("ferries", "safe", "unsafe", ("ad",), ()),
        ClaimPair("ferries", "cheap", "dear", (), ()),
    ]
    [topic] = topics_from_pairs(pairs, {"ferries": ["chatter"]})
    of = {s.text: Example(topic.name, s) for s in topic.statements}
    assert {text: relation(of["ad"], other) for text, other in of.items()} == {
        "ad": Relation.UNKNOWN,
        "safe": Relation.MATCH,
        "unsafe": Relation.DENIAL,
        "cheap": Relation.SAME_SIDE,
        "dear": Relation.OTHER_SIDE,
        "chatter": Relation.SAME_SIDE,
    }


def test_no_benchmark_subject_is_trained_on():
    benchmark = {pair.subject for pair in load_claim_pairs(BENCHMARKS / "opposites.jsonl")}
    assert benchmark.isdisjoint(pair.subject for pair in PAIRS)
