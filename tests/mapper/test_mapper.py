"""One contract for both adapters. TALKPOINT_TEST_QDRANT_URL names a real server to test."""

import os
import uuid
from contextlib import closing

import numpy as np
import pytest
from qdrant_client import QdrantClient

from talkpoint_core.contracts.embedder import Passages
from talkpoint_core.contracts.mapper import Index, IndexedArgument, Query, SearchRequest
from talkpoint_core.errors import EncoderChanged, IndexMissing
from talkpoint_core.vectors import unit
from talkpoint_mapper.edge_store import EdgeStore
from talkpoint_mapper.mapper import Mapper
from talkpoint_mapper.server_store import ServerStore

pytestmark = pytest.mark.filterwarnings("ignore:.*[Ll]ocal (mode|Qdrant)")


@pytest.fixture(params=["edge", "server"])
def mapper(request):
    client = os.environ.get("TALKPOINT_TEST_QDRANT_URL", ":memory:")
    store = EdgeStore() if request.param == "edge" else ServerStore(QdrantClient(client))
    with closing(store):
        yield Mapper(store)


def build(mapper, vectors, themes=None, threshold=0.5, margin=0.1, name=None):
    themes = themes or [None] * len(vectors)
    arguments = [
        IndexedArgument(id=f"a{n}", theme=theme, threshold=threshold)
        for n, theme in enumerate(themes)
    ]
    name = name or uuid.uuid4().hex
    index = Index(
        fingerprint="f", margin=margin, arguments=arguments, vectors=unit(np.array(vectors))
    )
    mapper.build(name, index)
    return name


def query(rows, theme=None):
    spans = [(10 * row, 10 * row + 5) for row in range(len(rows))]
    quotable = int(len(rows) > 1)
    passages = Passages(spans=spans, quotable_from=quotable, vectors=unit(np.array(rows)))
    return Query(theme=theme, passages=passages)


def search(mapper, name, *queries, fingerprint="f", top_k=5, **settings):
    request = SearchRequest(fingerprint=fingerprint, queries=queries, top_k=top_k, **settings)
    return mapper.search(name, request)


def ids(hits):
    return [hit.argument_id for hit in hits]


def test_the_nearest_arguments_equal_those_of_a_plain_product(mapper):
    random = np.random.default_rng(0)
    vectors = unit(random.normal(size=(300, 16)))
    themes = [[None, "x", "y"][n % 3] for n in range(300)]
    name = build(mapper, vectors, themes)
    queries = [query(random.normal(size=(1 + n % 4, 16)), themes[n]) for n in range(40)]
    for one, hits in zip(queries, search(mapper, name, *queries, min_similarity=-1), strict=True):
        best = (vectors @ one.passages.vectors.T).max(axis=1)
        allowed = [n for n in np.argsort(-best) if not one.theme or themes[n] in (None, one.theme)]
        assert ids(hits) == [f"a{n}" for n in allowed[:5]]
        assert [hit.similarity for hit in hits] == pytest.approx(best[allowed[:5]], abs=1e-4)


def test_each_match_quotes_its_own_sentence(mapper):
    name = build(mapper, np.eye(3))
    [hits] = search(mapper, name, query([[1, 1, 0], [0, 1, 0.2], [1, 0, 0]]))
    assert [(hit.argument_id, hit.start) for hit in hits] == [("a0", 20), ("a1", 10)]


def test_an_argument_far_behind_the_best_on_the_same_passage_is_left_out(mapper):
    name = build(mapper, [[1, 0], [1, 1]])
    assert ids(*search(mapper, name, query([[1, 0]]))) == ["a0"]
    assert ids(*search(mapper, name, query([[1, 0]]), min_similarity=0.5)) == ["a0", "a1"]


def test_evidence_is_never_a_sentence_that_a_rival_won(mapper):
    name = build(mapper, [[1, 0, 0], [1, 1, 0]])
    [hits] = search(mapper, name, query([[0, 0, 1], [1, 1, 0], [1, -0.3, 1]]))
    assert [(hit.argument_id, hit.start) for hit in hits] == [("a1", 10), ("a0", 20)]


def test_a_crowd_of_arguments_near_one_sentence_hides_no_match_of_another(mapper):
    name = build(mapper, [[1, 0, 0, 0], *[[1, 0.8, 0, 0]] * 30, [0, 0, 1, 1.2]])
    [hits] = search(mapper, name, query([[0, -1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]))
    assert ids(hits) == ["a0", "a31"]


def test_nothing_matches_below_the_threshold_or_outside_the_theme(mapper):
    name = build(mapper, [[1, 0]], ["x"])
    assert search(mapper, name, query([[1, 3]]), query([[1, 0]], "y")) == [[], []]
    assert ids(*search(mapper, name, query([[-1, 0]]), min_similarity=-1)) == ["a0"]


def test_a_missing_index_is_an_error_and_can_be_built_again(mapper):
    with pytest.raises(IndexMissing):
        search(mapper, "never-built", query([[1, 0]]))
    name = build(mapper, [[1, 0]])
    assert search(mapper, name, query([[1, 0]])) != [[]]
    mapper.drop(name)
    with pytest.raises(IndexMissing):
        search(mapper, name, query([[1, 0]]))
    build(mapper, [[1, 0]], name=name)
    build(mapper, [[1, 0]], name=name)
    assert ids(*search(mapper, name, query([[1, 0]]))) == ["a0"]


def test_vectors_of_another_encoder_are_refused(mapper):
    with pytest.raises(EncoderChanged):
        search(mapper, build(mapper, [[1, 0]]), query([[1, 0]]), fingerprint="other")
