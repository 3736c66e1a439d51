"""Gives each argument without a theme one: a theme that exists, or a new one named by its words."""

import re

import numpy as np
from sklearn.cluster import AgglomerativeClustering
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from talkpoint_core.contracts.clusterer import Theme, ThemeRequest
from talkpoint_core.errors import InvalidInput
from talkpoint_core.vectors import Matrix, unit

JOIN_SIMILARITY = 0.1  # of an argument to the centre of a theme that exists
VOCABULARY = 3000
NAME_WORDS = 3

_FILLER = """don doesn isn won just like need needs make makes people vote ensure new time year
years want know help way today going let https http www com org bit learn sign donate click amp
que para los las con por una del más como sus und der die das les
pro jsme jsou nás aby ale jak které který"""
_STOP_WORDS = sorted(ENGLISH_STOP_WORDS.union(_FILLER.split()))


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
    # A word that is always capitalised is someone's name, and seldom a subject.
    plain = set(re.findall(r"[\w-]+", " ".join(request.texts)))
    naming = weights * np.array([1 if word in plain else 0.1 for word in words], np.float32)
    for members in _group(features, homeless):
        name = _name(naming, words, members, taken)
        taken.add(name)
        joined.append(Theme(name=name, discovered=True, arguments=members))
    return joined


def _word_weights(texts: list[str]) -> tuple[Matrix, list[str]]:
    vectorizer = TfidfVectorizer(
        stop_words=_STOP_WORDS,
        token_pattern=r"\b[^\W\d_]{3,}(?:-[^\W\d_]+)*\b",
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


def _name(weights: Matrix, words: list[str], members: list[int], taken: set[str]) -> str:
    """By the words that most of the theme's arguments use, and the other arguments use less."""
    others = np.delete(weights, members, axis=0)
    lead = weights[members].mean(axis=0) - others.sum(axis=0) / max(len(others), 1)
    spread = lead.clip(0) * (weights[members] > 0).mean(axis=0)
    by_stem: dict[str, str] = {}
    for column in np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)][:20]:
        by_stem.setdefault(words[column].rstrip("s")[:5], words[column])
    name = ", ".join(list(by_stem.values())[:NAME_WORDS]).capitalize() or "Miscellaneous"
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(choice for choice in (name, *numbered) if choice not in taken)
