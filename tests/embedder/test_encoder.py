import csv
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentence_transformers import SentenceTransformer
from tests.support.servers import EXAMPLES

from talkpoint_core.presets import PRESETS
from talkpoint_embedder.adapter import merge_adapter
from talkpoint_embedder.checkpoint import ADAPTERS, Checkpoint
from talkpoint_embedder.encoder import Encoder
from talkpoint_embedder.kernels import Hardware
from talkpoint_embedder.passages import SENTENCE_CHARACTERS, compose, cut

with (EXAMPLES / "ads.csv").open(encoding="utf-8", newline="") as file:
    ADS = [row["text"] for row in csv.DictReader(file)][:12]
TEXTS = [*ADS, " ".join(ADS * 3), "x", "😀", "Vítr je nejlevnější zdroj.", "a [SEP] b </s> c"]


def encode(encoder, texts):
    return np.stack([one.vector for one in encoder.encode(encoder.tokenize(texts), lambda: None)])


@pytest.fixture(scope="module")
def encoder():
    return Encoder.from_checkpoint(Checkpoint.from_preset(PRESETS["default"]), Hardware.detect())


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_vectors_equal_those_of_sentence_transformers(preset):
    reference = SentenceTransformer(preset.base_model, device="cpu")
    weights, adapter = reference[0].auto_model.state_dict(), ADAPTERS / f"{preset.name}.safetensors"
    lexicon = merge_adapter(weights, adapter) if preset.tuned else None
    expected = reference.encode(TEXTS, batch_size=1, normalize_embeddings=True)
    if lexicon:
        expected = lexicon.blend(expected, reference.tokenizer(TEXTS, truncation=True).input_ids)
    checkpoint = Checkpoint.from_preset(preset)
    exact = Hardware.detect(None, "float32")
    fast = [Hardware.detect(), replace(exact, int8=exact.has_onednn)]
    for hardware, least in (dict.fromkeys(fast, 0.995) | {exact: 0.9999}).items():
        encoder = Encoder.from_checkpoint(checkpoint, hardware)
        assert (encode(encoder, TEXTS) * expected).sum(axis=1).min() > least


def test_the_lexicon_parts_one_reason_on_two_subjects(encoder):
    texts = ["Ferries are bad for local jobs.", "Casinos are bad for local jobs."]
    mixed, plain = (encode(one, texts) for one in (encoder, replace(encoder, lexicon=None)))
    assert mixed[0] @ mixed[1] < plain[0] @ plain[1]
    assert np.allclose(encode(encoder, ["?!"]), encode(replace(encoder, lexicon=None), ["?!"]))


def test_processors_without_onednn_give_the_same_vectors(encoder, monkeypatch):
    monkeypatch.setattr(Hardware, "has_onednn", False)
    checkpoint = Checkpoint.from_preset(PRESETS["default"])
    plain = Encoder.from_checkpoint(checkpoint, Hardware.detect(None, "float32"))
    assert (encode(encoder, TEXTS) * encode(plain, TEXTS)).sum(axis=1).min() > 0.995


def test_the_fingerprint_covers_the_adapter(encoder):
    untuned = Checkpoint.from_preset(replace(PRESETS["default"], tuned=False))
    assert untuned.fingerprint != encoder.fingerprint


def test_a_vector_does_not_depend_on_its_batch(encoder):
    alone = np.concatenate([encode(encoder, [text]) for text in TEXTS])
    assert (alone * encode(encoder, TEXTS)).sum(axis=1).min() > 0.9995


WORDS = st.sampled_from(["wind", "Jobs.", "\n", "😀", "é́", "!", "x" * 450, "word " * 140, "\u200b"])


@given(st.lists(WORDS | st.text(max_size=5), min_size=1, max_size=12).map(" ".join).filter(bool))
def test_any_text_gives_unit_vectors_and_short_spans_inside_it(encoder, text):
    spans = cut(text)
    assert all(
        0 <= start < end <= min(len(text), start + SENTENCE_CHARACTERS) for start, end in spans
    )
    tokens = encoder.tokenize([text[start:end] for start, end in spans])
    passages = compose(text, spans, encoder.encode(tokens, lambda: None))
    assert np.allclose(np.linalg.norm(passages.vectors, axis=1), 1, atol=1e-4)


def test_no_word_of_a_long_run_without_stops_is_left_out():
    words = [f"w{number}" for number in range(500)]
    text = " ".join(words)
    assert {word for start, end in cut(text) for word in text[start:end].split()} == set(words)
