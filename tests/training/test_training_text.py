from training.batches import Batch, Example
from training.datasets import BENCHMARKS, WRITTEN, Statement, load_claim_pairs
from training.flips import denials, restatements
from training.templates import load_subjects


def test_a_claim_is_denied_by_negation_and_by_antonym():
    assert {"The ferry is not safe", "The ferry is unsafe"} <= set(denials("The ferry is safe"))
    assert denials("The ferry isn't safe") == ["The ferry is safe"]
    assert "The ferry is not unsafe" in restatements("The ferry is safe")


def test_a_claim_of_two_clauses_is_left_alone():
    assert denials("The ferry is safe because it is new") == []


def test_a_composed_ad_scores_each_part_by_its_own_sentences():
    filler = Example(Statement("Chip in today!", 0), None, "Chip in today!")
    claim = Example(Statement("ferries are safe", 1), "ferries", "ferries are safe")
    batch = Batch()
    batch.add_composed([filler, claim])
    [window] = batch.windows
    assert [window.text[a:b] for a, b in window.spans] == ["Chip in today!", "Ferries are safe."]
    assert batch.vectors == [[1], [2, 0]]


def test_no_benchmark_subject_is_trained_on():
    trained = {pair.subject for pair in load_claim_pairs(*WRITTEN.glob("subjects-*.jsonl"))}
    trained |= {name for names in load_subjects() for name in names}
    benchmark = {pair.subject for pair in load_claim_pairs(BENCHMARKS / "opposites.jsonl")}
    assert benchmark.isdisjoint(trained)
