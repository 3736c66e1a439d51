import numpy as np
import pytest

from talkpoint_clusterer.themes import assign_themes
from talkpoint_clusterer.wording import candidate_sentences
from talkpoint_core.contracts.clusterer import ThemeRequest


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("If all of us sign 👇, the park stays.", ["If all of us sign, the park stays."]),
        ("Lastly, the levy costs too much.", ["The levy costs too much."]),
        ("#parks #ourtown #levy #november\u2060", []),
    ],
)
def test_a_sentence_loses_its_decoration(text, sentences):
    assert candidate_sentences(text) == sentences


def test_a_theme_is_named_by_its_nouns():
    texts = [
        "We must stop the property tax. It especially hurts the old.",
        "Stop the property tax, especially now.",
        "Protect our state parks. They are getting dirty.",
        "We will protect the state parks, which are getting full.",
    ]
    vectors = np.eye(2, dtype=np.float32)[[0, 0, 1, 1]]
    themes = assign_themes(ThemeRequest(texts=texts, vectors=vectors, themes=[None] * 4))
    assert {theme.name.split(",")[0] for theme in themes} == {"Property tax", "State parks"}
