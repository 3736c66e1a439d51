"""Finds sentences that are one script with another name, place or figure filled in."""

import re

from talkpoint_clusterer.polarity import takes_side
from talkpoint_core.vectors import Matrix

MIN_SCRIPT_WORDS = 4  # with fewer, the names are the message
MIN_SIMILARITY = 0.6  # "Coal is our future" and "Solar is our future" share only a frame

_WORD = re.compile(r"\w+(?:['’]\w+)?")


def group_near_copies(sentences: list[str], vectors: Matrix) -> list[list[int]]:
    """Return the places of each script's sentences, in order of first appearance."""
    worded = [_WORD.findall(sentence) for sentence in sentences]
    common = {word for words in worded for word in words if word.islower()}
    by_script: dict[tuple[str, ...], list[list[int]]] = {}
    groups = []
    for place, words in enumerate(worded):
        similar = by_script.setdefault(_script(words, common), [])
        for group in similar[:20]:
            same = worded[group[0]] == words
            if same or vectors[group[0]] @ vectors[place] >= MIN_SIMILARITY:
                group.append(place)
                break
        else:
            groups.append([place])
            similar.append(groups[-1])
    return groups


def _script(words: list[str], common: set[str]) -> tuple[str, ...]:
    """The words that are left without names and figures."""

    def is_filled_in(place: int, word: str) -> bool:
        if word.islower() or takes_side(word):
            return False
        return (
            word[0].isdigit()
            or (place > 0 and word[0].isupper() and not word.isupper())
            or (word[0].isupper() and word.lower() not in common)
        )

    script = [word for place, word in enumerate(words) if not is_filled_in(place, word)]
    enough = len(script) >= max(MIN_SCRIPT_WORDS, len(words) / 2)
    return tuple(word.lower() for word in (script if enough else words))
