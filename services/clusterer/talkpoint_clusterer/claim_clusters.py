"""Our clustering: groups the sentences that make the same claim, whichever ads they stand in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from talkpoint_clusterer.claim_model import claim_probability
from talkpoint_clusterer.linkage import link
from talkpoint_clusterer.near_copies import group_near_copies
from talkpoint_clusterer.wording import can_be_claim, tidy
from talkpoint_core.contracts.clusterer import Cluster, ClusterRequest, Creative, Quote
from talkpoint_core.vectors import Matrix, unit

MIN_CLAIM_PROBABILITY = 0.4
CLAIMS_PER_CREATIVE = 4
MAX_CLAIMS = 6000  # linkage is quadratic, so a round takes this many and leaves the rest

# What it takes to be an argument.
FEW_CREATIVES = 10  # in a smaller theme, every claim is one
VOICES = [(100, 2), (1000, 3), (float("inf"), 4)]  # by the number of creatives
LATER_VOICES = 2  # more, in later rounds and later discoveries
REPEATS, REPEATED_SHARE = 5, 0.01

EXEMPLARS, OUTSIDERS, SENTENCES = 5, 2, 40
DIVERSITY = 0.3
DISTINCTNESS = 0.5


@dataclass(frozen=True)
class _Claim:
    """A sentence, standing for all its near-copies."""

    quote: Quote
    vector: Matrix
    creatives: frozenset[int]


def cluster_claims(request: ClusterRequest) -> list[Cluster]:
    claims = _claims(request.creatives, request.claim_examples)
    if len(claims) > MAX_CLAIMS:
        drawn = np.random.default_rng(request.seed).permutation(len(claims))[:MAX_CLAIMS]
        claims = [claims[place] for place in sorted(drawn)]
    if not claims:
        return []
    vectors = np.stack([claim.vector for claim in claims])
    groups = link(vectors)
    ads = sum(creative.ads for creative in request.creatives)
    spoken_for = [(group, _spokesmen(group, claims, vectors, request, ads)) for group in groups]
    if request.first_round and not any(spokesmen for _, spokesmen in spoken_for):
        spoken_for = [(group, group) for group in sorted(groups, key=len)[-1:]]
    mean = vectors.mean(axis=0)
    return [_describe(claims, vectors, mean, *group) for group in spoken_for if group[1]]


def _claims(creatives: list[Creative], examples: Matrix) -> list[_Claim]:
    quotes, rows = [], []
    for place, creative in enumerate(creatives):
        passages = creative.passages
        for row in range(passages.quotable_from, len(passages.spans)):
            sentence = tidy(creative.text[slice(*passages.spans[row])])
            if can_be_claim(sentence):
                quotes.append(Quote(place, sentence))
                rows.append(passages.vectors[row])
    if not quotes:
        return []
    vectors = np.stack(rows)
    likely = _likeliest(quotes, claim_probability(vectors, examples).tolist())
    groups = group_near_copies([quotes[place].text for place in likely], vectors[likely])
    return [
        _Claim(
            quotes[likely[group[0]]],
            unit(vectors[[likely[place] for place in group]].mean(axis=0)),
            frozenset(quotes[likely[place]].creative for place in group),
        )
        for group in groups
    ]


def _likeliest(quotes: list[Quote], probabilities: list[float]) -> list[int]:
    """A long ad gets no more of a say than a short one."""
    by_creative: dict[int, list[int]] = {}
    for place in sorted(range(len(quotes)), key=lambda place: -probabilities[place]):
        if probabilities[place] >= MIN_CLAIM_PROBABILITY:
            by_creative.setdefault(quotes[place].creative, []).append(place)
    return sorted(place for best in by_creative.values() for place in best[:CLAIMS_PER_CREATIVE])


def _spokesmen(
    members: list[int], claims: list[_Claim], vectors: Matrix, request: ClusterRequest, ads: int
) -> list[int]:
    """The members that could stand for the group, because enough of it would match them.

    Enough is several creatives in their own words, or one wording that many ads repeat.
    """
    size, thorough = len(request.creatives), request.first_round
    if thorough and size < FEW_CREATIVES:
        return members
    voices_needed = next(voices for below, voices in VOICES if size < below)
    voices_needed += 0 if thorough else LATER_VOICES
    ads_needed = max(REPEATS, REPEATED_SHARE * ads)

    def is_backed(near: NDArray[np.bool_]) -> bool:
        backers = [claims[members[row]] for row in np.flatnonzero(near)]
        if len({claim.quote.creative for claim in backers}) >= voices_needed:
            return True
        creatives = frozenset().union(*(claim.creatives for claim in backers))
        return thorough and sum(request.creatives[at].ads for at in creatives) >= ads_needed

    typical = members[: 2 * SENTENCES]
    nearness = vectors[typical] @ vectors[members].T >= min(request.threshold, 0.99)
    return [place for place, near in zip(typical, nearness, strict=True) if is_backed(near)]


def _describe(
    claims: list[_Claim], vectors: Matrix, mean: Matrix, members: list[int], spokesmen: list[int]
) -> Cluster:
    centroid = unit(vectors[members].mean(axis=0))
    closeness = vectors @ centroid
    closeness[members] = -1
    outsiders = [place for place in np.argsort(-closeness)[:OUTSIDERS] if closeness[place] > 0.3]
    return Cluster(
        creatives=len(frozenset().union(*(claims[place].creatives for place in members))),
        # Leaning away from the whole theme favours a sentence with one point over one with all.
        centroid=unit(centroid - DISTINCTNESS * mean)[None],
        exemplars=[claims[place].quote for place in _diverse(vectors, members, centroid)],
        outsiders=[claims[place].quote for place in outsiders],
        sentences=[claims[place].quote for place in spokesmen[:SENTENCES]],
    )


def _diverse(vectors: Matrix, central: list[int], centroid: Matrix) -> list[int]:
    """Maximal marginal relevance: each next exemplar is central, and unlike those before it."""
    chosen, rest = central[:1], central[1 : 6 * EXEMPLARS]
    while rest and len(chosen) < EXEMPLARS:
        repetition = (vectors[rest] @ vectors[chosen].T).max(axis=1)
        merit = (1 - DIVERSITY) * (vectors[rest] @ centroid) - DIVERSITY * repetition
        chosen.append(rest.pop(int(merit.argmax())))
    return chosen
