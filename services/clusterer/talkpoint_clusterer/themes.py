"""Gives each argument without a theme one: a theme that exists, or a new one named by its words."""

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import TfidfVectorizer

from talkpoint_clusterer.theme_names import STOP_WORDS, WORD, Namer
from talkpoint_core.contracts.clusterer import Theme, ThemeRequest
from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix, unit

JOIN_SIMILARITY = 0.1  # of an argument to the centre of a theme that exists
VOCABULARY = 3000


def assign_themes(request: ThemeRequest) -> list[Theme]:
    if not len(request.texts) == len(request.vectors) == len(request.themes):
        raise InvalidInput("Give a vector and a theme, or null, for each text.")
    if all(request.themes):
        return []
    weights, words = _word_weights(request.texts)
    # The encoder sees mostly the claim, and the words see the subject.
    claims = unit(request.vectors - request.vectors.mean(axis=0))
    features = unit(np.hstack([claims, weights]))
    joined, homeless = _join_existing(features, request.themes)
    taken = {name for name in request.themes if name}
    namer = Namer(request.texts, weights, words)
    for members in _group(features, homeless):
        name = namer.name(members, taken)
        taken.add(name)
        joined.append(Theme(name=name, discovered=True, arguments=members))
    return joined


def _word_weights(texts: list[str]) -> tuple[Matrix, list[str]]:
    vectorizer = TfidfVectorizer(
        stop_words=sorted(STOP_WORDS),
        token_pattern=WORD,
        max_features=VOCABULARY,
        sublinear_tf=True,
        dtype=np.float32,
    )
    # The extra text keeps the vocabulary from being empty, and names a theme that has no words.
    weights = vectorizer.fit_transform([*texts, "miscellaneous"])[:-1].toarray()
    return weights, vectorizer.get_feature_names_out().tolist()


def _join_existing(features: Matrix, themes: list[str | None]) -> tuple[list[Theme], list[int]]:
    names = sorted({name for name in themes if name})
    homeless = [place for place, name in enumerate(themes) if not name]
    if not names:
        return [], homeless
    centres = unit(np.stack([features[[t == name for t in themes]].mean(0) for name in names]))
    homes: dict[str | None, list[int]] = {}
    for place, cosines in zip(homeless, features[homeless] @ centres.T, strict=True):
        home = names[cosines.argmax()] if cosines.max() >= JOIN_SIMILARITY else None
        homes.setdefault(home, []).append(place)
    joined = [Theme(name=name, discovered=False, arguments=p) for name, p in homes.items() if name]
    return joined, homes.get(None, [])


def _group(features: Matrix, places: list[int]) -> list[list[int]]:
    if len(places) < 2:
        return [places] if places else []
    labels = AgglomerativeClustering(round(len(places) ** 0.5)).fit_predict(features[places])
    groups = [np.array(places)[labels == label].tolist() for label in np.unique(labels)]
    return sorted(groups, key=len, reverse=True)
