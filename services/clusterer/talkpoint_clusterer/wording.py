"""What a sentence's wording says about its fitness to stand alone as an argument."""

import html
import re
from collections import Counter

from talkpoint_core.sentences import split_sentences

FEWEST_WORDS, MOST_WORDS = 3, 70
SENTENCES_PER_AD = 12
LOCAL_NAME_SHARE = 0.01

_LINK = re.compile(
    r"https?://\S+|\bwww\.\S+|\b[\w-]{1,63}\.(?:com|org|net|gov|ly|us|co|io|cz|eu)\b\S*", re.I
)
_PICTURES = re.compile("[\u2190-\u2bff\ufe0f\u200b-\u200f\u2060\ufeff\U0001f000-\U0001faff]")
_MENTION = re.compile(r"@\[\d+:\d+:([^\]]{1,100})\]")  # as Facebook stores a tagged page
_OPENING = re.compile(
    r"""^(?:(?:(?!\#\d)[^\w$€£])+ | [#@](?!\d)\w+:?\s+(?=[#@A-Z]) | \d{1,2}[.)]\s
    | (?i:breaking(?:\ news)?|urgent|new|icymi|fact|update|watch|alert|reminder|opinion|just\ in
        |did\ you\ know|the\ (?:fact|truth|reality)\ is|bottom\ line|let['’]s\ be\ clear)\s*[:!]\s
    | (?i:and,?|but,?|folks,|so,|yet|plus,|also,|however,|now,|right\ now,|in\ fact,
        |meanwhile,|instead,|that['’]s\ why|that\ is\ why|that['’]s\ because
        |unfortunately,|therefore,|sadly,|further(?:more)?,|moreover,|specifically,|additionally,
        |lastly,|finally,|(?:most\ )?importantly,|simply\ put,)\s)+""",
    re.VERBOSE,
)
_CLOSING = re.compile(r"(?:\s#\w+){2,}\s*$|(?<=[.!])\s#\w+\s*$|[\s>:,;|*–—-]{1,20}$")
_APPEAL = re.compile(
    r"""^(?:please\ )?(?:donate|sign|click|tap|learn|read|watch|join|share|subscribe|visit|call|text
        |register|rsvp|shop|order|download|follow|check|find\ out|add\ your|take\ (?:action|our|the)
        |tell|urge|hear|contact|email|send|thanks?(?!\ to\b)|help\ us|give|rush|pitch
        |will\ you|can\ you)\b
    |\b(?:chip(?:ping)?\ in|pitch\ in|donate\ (?:now|today|\$)|your\ (?:gift|donation|contribution)
        |learn\ more|read\ more|click\ (?:here|below|the)|sign\ (?:up|the|our)\b|add\ your\ name
        |click\ to|haz\ clic|haciendo\ clic|and\ donate|free\ e-?book
        |paid\ for\ by|fundraising\ (?:goal|deadline)|link\ in\ bio)""",
    re.IGNORECASE | re.VERBOSE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"""^(?:they|it|this|that|these|those|their|its|here|because|which|or|to|then|in\ doing)\b
    |\b(?:he|she|him|his|her|these|also|they|too[.!])(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)
_SUBORDINATE = re.compile(r"(?:While|When|Despite|As|With|From|Even|Although|After|Since|If)\b")
# A bullet point with no subject: "Cutting taxes", "Created jobs", "Protect our parks".
_SLOGAN = re.compile(
    r"""(?:\w+ly\ )?(?:\w{2,}(?:ing|ed)|Cut|Stop|End|Protect|Support|Secure|Defend|Fight|Keep|Vote
    |Work|Enforce|Ensure|Make|Let|Don['’]t|Build|Wrong|Supports|Opposes|Stood|Fought|Led|Took|Won
    |Deport|Defeat|Elect|Help|Try|Say|Get|Save|Stand|Restore|Expand|Lower|Reduce|Improve|Create
    |Strengthen|Hold|Bring|Put|Take|Demand|Choose|Discover|Meet|To)\b
    (?!.*\b(?:is|are|was|will|would|can|could|means)\b)""",
    re.VERBOSE,
)
_TAG = re.compile(r"@\w|\b[A-Z][a-z]{2,}[A-Z][a-z]|\b[A-Z]{4,} [A-Z]{3,}")  # or shouting
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|me|[Yy]ou|[Yy]our)\b")


def tidy(sentence: str) -> str:
    """Drop the links, emoji, hashtags and lead-ins around a sentence. Its words stay."""
    plain = _MENTION.sub(r"\1", html.unescape(sentence)).replace("**", "")
    text = re.sub(r" (?=[,.](?: |$))", "", " ".join(_PICTURES.sub(" ", plain).split()))
    if (link := _LINK.search(text)) and not text[link.end() :].strip():
        text = text[: link.start()]
    text = re.sub(r"#(?!\d)", "", _CLOSING.sub("", _OPENING.sub("", text)))
    if (text.count('"') + text.count("“") + text.count("”")) % 2:
        text = re.sub('["“”]', "", text)
    return text[:1].upper() + text[1:]


def can_be_claim(sentence: str) -> bool:
    """Rule out questions, fragments, links and appeals. Give it a tidy sentence."""
    return (
        FEWEST_WORDS <= _length(sentence) <= MOST_WORDS
        and not sentence.rstrip('"”!').endswith(("?", "？", "؟"))
        and not _LINK.search(sentence)
        and not _APPEAL.search(sentence)
    )


def candidate_sentences(text: str) -> list[str]:
    sentences = (tidy(text[start:end]) for start, end in split_sentences(text))
    return [sentence for sentence in sentences if can_be_claim(sentence)][:SENTENCES_PER_AD]


def awkwardness(sentence: str) -> float:
    """0 for a sentence that reads well alone; about 1 for each way in which it does not."""
    words, later = _length(sentence), sentence.split()[1:]
    capitalised = sum(word[0].isupper() for word in later)
    unfinished = sentence[-1].isalnum()
    return (
        max(0, 7 - words) / 3
        + max(0, words - 18) / 12
        + bool(_LEANS_ON_CONTEXT.search(sentence))
        + 0.7 * bool(_PERSONAL.search(sentence))
        + 0.5 * bool(_SUBORDINATE.match(sentence))
        + 0.2 * capitalised  # a headline, shouting, or one candidate's name
        + 0.3 * max(0, sentence.count(",") - 1)
        + 0.4 * sentence.count(" and ")  # a list of promises would collect the ads of each
        + 0.7 * unfinished
        + 1.5 * bool(_SLOGAN.match(sentence)) * (1 if unfinished or words < 9 else 0.4)
        + 0.7 * len(set(re.findall("[:;|@(=&]", sentence)))
        + 0.5 * bool(_TAG.search(sentence))
        + 0.3 * sentence.endswith("!")
        + 0.7 * sentence.endswith(("...", "…"))
    )


def local_names(sentences: list[str]) -> list[int]:
    """How many names each sentence has that few of the others share, such as one candidate's."""
    worded = [set(re.findall(r"[^\W\d_]{3,}", sentence)) for sentence in sentences]
    uses = Counter(word for words in worded for word in words)
    rare = max(2, LOCAL_NAME_SHARE * len(sentences))
    return [sum(not uses[w.lower()] and uses[w] <= rare for w in words) for words in worded]


def _length(sentence: str) -> int:
    """In words. Chinese and Japanese have no spaces, and about two characters a word."""
    return len(sentence.split()) + len(re.findall("[\u3040-\u9fff]", sentence)) // 2
