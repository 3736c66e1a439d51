"""Names a theme by its most telling nouns, for when there is no LLM to do it."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from talkpoint_core.vectors import Matrix

NAME_PARTS = 3
UNFIT = 0.1  # the weight of a word that is never a common noun

_FILLER = """don doesn isn won just like need needs make makes people vote ensure new time year
years want know help way today going let https http www com org bit learn sign donate click amp
que para los las con por una del más como sus son und der die das les
pro jsme jsou nás aby ale jak které který"""
STOP_WORDS = ENGLISH_STOP_WORDS.union(_FILLER.split())
WORD = r"\b[^\W\d_]{3,}(?:-[^\W\d_]+)*\b"

_BEFORE_A_VERB = re.compile(r"to|will|would|can|could|should|must|not|we|i|you|they|he|she|who")
_AFTER_A_VERB = re.compile(r"the|an?|our|your|their|his|her|my|its|us|them|it|you|up|out")


class Namer:
    """`weights` has a row for each text and a column for each word."""

    def __init__(self, texts: list[str], weights: Matrix, words: list[str]) -> None:
        self._texts, self._words = texts, words
        uses, as_noun = Counter[str](), Counter[str]()
        for text in texts:
            for before, word, after in _neighbours(text):
                uses[word] += 1
                as_noun[word] += _is_noun(before, word, after)
        # A word that is always capitalised is someone's name, and seldom a subject.
        plain = set(re.findall(r"[\w-]+", " ".join(texts)))
        shares = [as_noun[word] / (uses[word] or 1) if word in plain else 0 for word in words]
        self._weights = weights * np.array(shares, np.float32).clip(UNFIT)

    def name(self, members: list[int], taken: set[str]) -> str:
        """By the words that most of the theme's arguments use, and the other arguments use less."""
        own, others = self._weights[members], np.delete(self._weights, members, axis=0)
        lead = own.mean(axis=0) - others.sum(axis=0) / max(len(others), 1)
        spread = lead.clip(0) * (own > 0).mean(axis=0)
        uses = [use for member in members for use in _neighbours(self._texts[member])]
        parts: list[str] = []
        stems: set[str] = set()
        for column in np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)][:20]:
            phrase = _phrase(self._words[column], uses)
            if stems.isdisjoint(new := {word.rstrip("s")[:5] for word in phrase}):
                parts.append(" ".join(phrase))
                stems |= new
        name = ", ".join(parts[:NAME_PARTS]).capitalize() or "Miscellaneous"
        numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
        return next(choice for choice in (name, *numbered) if choice not in taken)


def _neighbours(text: str) -> Iterator[tuple[str, str, str]]:
    tokens = [".", *re.findall(r"\w+(?:-\w+)*|[^\w\s]", text.lower()), "."]
    return zip(tokens, tokens[1:], tokens[2:], strict=False)


def _is_content(token: str) -> bool:
    return token not in STOP_WORDS and bool(re.fullmatch(WORD, token))


def _is_noun(before: str, word: str, after: str) -> bool:
    """A guess from English word order: a noun ends its phrase, and does not stand as a verb."""
    is_verb = _BEFORE_A_VERB.fullmatch(before) or _AFTER_A_VERB.fullmatch(after)
    return not (is_verb or _is_content(after) or word.endswith(("lly", "tly", "ely", "ed")))


def _phrase(word: str, uses: list[tuple[str, str, str]]) -> list[str]:
    """The word, after the one that goes before it at least half of the time, if one does."""
    befores = Counter(before for before, used, _ in uses if used == word)
    for before, count in befores.most_common(1):
        if _is_content(before) and count >= max(2, befores.total() / 2):
            return [before, word]
    return [word]
