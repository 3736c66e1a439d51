"""Rules that turn a short claim into its denial while keeping nearly every word."""

import re
from collections import defaultdict

from training.datasets import ROOT, read_lines

_MAX_WORDS = 16
_AUXILIARY = r"is|are|was|were|should|would|will|can|must|could|does|do"
_NEGATED = re.compile(rf"\b({_AUXILIARY})(?: not|not|n['’]t)\b(?! (?:only|just))", re.IGNORECASE)
_AFFIRMED = re.compile(r"(?<= )(is|are|should|would|will|can|must)\b(?!['’])")
_NEGATION = re.compile(r"\b(not|no|never|cannot|nothing|nobody|without)\b|n['’]t", re.IGNORECASE)
# A flip inside a second clause need not reverse the claim.
_SECOND_CLAUSE = re.compile(
    r"[,;:?]|[.!] |\b(if|because|and|but|when|who|which|that|as|so|or|since|while|unless)\b",
    re.IGNORECASE,
)
_CONTRACTIONS = {"cannot": "can't", "will not": "won't", "must not": "must never"}


def _load_antonyms() -> dict[str, list[str]]:
    antonyms = defaultdict(list)
    for line in read_lines(ROOT / "training" / "data" / "antonyms.txt"):
        left, right = (half.split() for half in line.split("|"))
        for words, opposites in ((left, right), (right, left)):
            for word in words:
                antonyms[word] += opposites
    return dict(antonyms)


_ANTONYMS = _load_antonyms()


def denials(claim: str) -> list[str]:
    """Return ways to deny a one-clause claim, by negation or an antonym; often there are none."""
    if len(claim.split()) > _MAX_WORDS or _SECOND_CLAUSE.search(claim):
        return []
    if negations := _NEGATION.findall(claim):
        affirmed, count = _NEGATED.subn(r"\1", claim.replace("can't", "cannot"))
        return [affirmed] if count == len(negations) == 1 else []
    return _negate(claim) + _swap_antonym(claim)


def restatements(claim: str) -> list[str]:
    """Return the claim flipped twice, so that a negation alone does not mark a denial."""
    if not denials(claim) or _NEGATION.search(claim):
        return []
    return [text for swapped in _swap_antonym(claim) for text in _negate(swapped)]


def _negate(claim: str) -> list[str]:
    for word in re.finditer(r"(?<= )[a-z]+\b(?!['’])", claim):
        verb = word.group()
        if _AFFIRMED.match(claim, word.start()):
            plain = "cannot" if verb == "can" else f"{verb} not"
            forms = [plain, _CONTRACTIONS.get(plain, f"{verb}n't")]
        elif verb.endswith("s") and verb in _ANTONYMS and verb[:-1] in _ANTONYMS:
            if _AFFIRMED.search(claim, word.end()):
                continue
            forms = [f"{opening} {verb[:-1]}" for opening in ("does not", "doesn't", "fails to")]
        else:
            continue
        return [claim[: word.start()] + form + claim[word.end() :] for form in forms]
    return []


def _swap_antonym(claim: str) -> list[str]:
    """Swap the first word that has antonyms, unless it opens the claim or states a purpose."""
    for word in re.finditer(r"(?<= )[a-z]+\b(?!['’-])", re.split(r"(?i)\bto\b", claim)[0]):
        if word.group() in _ANTONYMS:
            before, after = claim[: word.start()], claim[word.end() :]
            return [_join(before, other, after) for other in _ANTONYMS[word.group()]]
    return []


def _join(before: str, word: str, after: str) -> str:
    return re.sub(r"\ban? $", "an " if word[0] in "aeiou" else "a ", before) + word + after
