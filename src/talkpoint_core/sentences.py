"""Where the sentences of an ad start and end."""

import re

Span = tuple[int, int]

_BOUNDARY = re.compile(
    r"""
    \n
    | (?<=[.!?…؟])["'”’)\]]*(?=\s)          # a stop, then a space
    | (?<=[a-z]{2}[.!?])(?=[A-Z][a-z']+\s)  # a line break that an export dropped
    | (?<=[a-z.!?]),(?=[A-Z][a-z]|[A-Z]+\s)  # the web export's join of two bodies
    | (?<=[。！？])
    """,
    re.VERBOSE,
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Rev|Pres|St|Mt|Jr|Sr|Sra|Inc|Corp|Dept"
    r"|Prop|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|vs?|tzv|např)|(?<![\w'’])[A-Z]|\b\w\.\w)\.$"
)
_WORD = re.compile(r"\w")


def split_sentences(text: str) -> list[Span]:
    """Return each sentence's span in code points, trimmed, in order; no word is left out."""
    cuts = [0]
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.end()
        if boundary.group() == "\n" or not _follows_abbreviation(text, end):
            cuts.append(end)
    spans = (
        _trim(text, start, end) for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)
    )
    return [(start, end) for start, end in spans if _WORD.search(text, start, end)]


def _follows_abbreviation(text: str, end: int) -> bool:
    return text[end - 1] == "." and bool(_ABBREVIATION.search(text, max(0, end - 8), end))


def _trim(text: str, start: int, end: int) -> Span:
    piece = text[start:end].removesuffix(",")
    return start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
