"""Words that turn an English claim around."""

import re

_NEGATIONS = frozenset(
    "no not never cannot nor neither nobody nothing none without hardly".split()  # noqa: SIM905
)
# The stems on the two sides of each contrast.
_CONTRASTS = [
    (re.compile(rf"\b(?:{one})"), re.compile(rf"\b(?:{other})"))
    for one, other in [
        (r"yes\b|support|approv|pass\b|keep|defend", r"no\b|oppos|reject|repeal|defeat|against"),
        (r"protect|help|benefit|improv|sav(?:e|ing)", r"harm|hurt|endanger|threat|damag|wors"),
        (r"creat|sustain", r"kill|destroy|eliminat"),
        (
            r"rais|increas|higher|more\b|expand|boost",
            r"lower|decreas|reduc|less\b|fewer|cut|shrink",
        ),
        (r"safe", r"unsafe|danger|risky"),
        (r"good|best|better", r"bad\b|wors"),
        (r"cheap|afford", r"expensive|costly|unafford"),
        (r"allow|legali[sz]|permit", r"ban(?:s|ned|ning)?\b|outlaw|prohibit"),
        (r"strength|strong", r"weak|undermin"),
        (r"clean", r"dirty|pollut"),
    ]
]
_WORD = re.compile(r"[\w'’]+")


def takes_side(word: str) -> bool:
    word = word.lower()
    return _negates(word) or any(stems.match(word) for pair in _CONTRASTS for stems in pair)


def look_opposed(first: str, second: str) -> bool:
    """True if just one is negated, or they sit on opposite ends of a contrast.

    It errs toward yes: keeping two wordings of one claim costs less than merging opposites.
    """
    first, second = first.lower(), second.lower()
    if _is_negated(first) != _is_negated(second):
        return True
    leanings = (
        [bool(one.search(text)) - bool(other.search(text)) for text in (first, second)]
        for one, other in _CONTRASTS
    )
    return any(a * b < 0 for a, b in leanings)


def _negates(word: str) -> bool:
    return word in _NEGATIONS or word.endswith(("n't", "n’t"))


def _is_negated(text: str) -> bool:
    return any(map(_negates, _WORD.findall(text)))
