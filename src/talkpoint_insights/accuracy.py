"""From a judged sample to the mapper's precision and recall, and each argument's true share.

A unit is a distinct text, weighed by its copies. Each unit arrives after an exponential wait
whose rate is its weight, and the sample is the first to arrive. So any beginning of a sample
is a sample too, and a unit is in it with a chance of 1 - exp(-weight * horizon).
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from talkpoint_core.contracts.review import Interval

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

Z = 1.959964
DRAWS = 4000
PRIOR = 0.5  # Jeffreys'


def draw_by_weight(
    keys: Sequence[str], weights: Sequence[int], size: int, seed: int
) -> list[tuple[int, float | None]]:
    """The places of the first to arrive, each with the horizon of a sample that ends on it.

    A wait depends on the key and the seed alone, so a later or larger draw reuses judged units.
    """
    digests = b"".join(
        hashlib.blake2b(f"{seed} {k}".encode(), digest_size=4).digest() for k in keys
    )
    waits = -np.log((np.frombuffer(digests, "<u4") + 0.5) / 2**32) / np.array(weights)
    order = np.argsort(waits, kind="stable")
    horizons = [*waits[order[1 : size + 1]].tolist(), None]
    return list(zip(order[:size].tolist(), horizons, strict=False))


def chances(weights: Floats, horizon: float | None) -> Floats:
    return np.ones(len(weights)) if horizon is None else -np.expm1(-weights * horizon)


def proportion(share: float, trials: float) -> Interval:
    """Wilson's interval."""
    pull = Z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return _interval(share, centre - reach, centre + reach)


def share_right(answers: Sequence[bool]) -> Interval | None:
    return proportion(sum(answers) / len(answers), len(answers)) if answers else None


@dataclass(frozen=True)
class Survey:
    """The judged units, and the weights of all the others."""

    weights: Floats
    chances: Floats
    other_weights: Floats

    @cached_property
    def _stands_for(self) -> Floats:
        """The weight of unjudged units that each judged one speaks for."""
        return self.weights * (1 / self.chances - 1)

    def argument(
        self, truth: Flags, matched: Flags, others_matched: Flags
    ) -> tuple[Interval, Interval | None, Interval | None]:
        """Return the share, precision and recall.

        Judged units count as judged. The others are split by the mapper's answer, and each side
        gets the rate that the sample shows for it.
        """
        chance = np.random.default_rng(0)
        found = self._true_weight(truth, matched, others_matched, 1, chance)
        missed = self._true_weight(truth, ~matched, ~others_matched, 0, chance)
        claimed = self.weights[matched].sum() + self.other_weights[others_matched].sum()
        pushing = found + missed
        return (
            _from_draws(pushing / (self.weights.sum() + self.other_weights.sum())),
            _from_draws(found / claimed) if matched.any() else None,
            _from_draws(found / np.maximum(pushing, 1e-12)) if truth.any() else None,
        )

    def ratio(self, hits: Floats, trials: Floats) -> Interval | None:
        """A rate over all arguments, from each unit's counts. One unit's errors go together."""
        expanded = self.weights / self.chances
        if not (total := expanded @ trials):
            return None
        rate = float(expanded @ hits / total)
        spread = (1 - self.chances) * (expanded / total) ** 2
        if not spread @ trials:
            return _interval(rate, rate, rate)
        variance = float(spread @ (hits - rate * trials) ** 2)
        if variance and 0 < rate < 1:
            return proportion(rate, rate * (1 - rate) / variance)
        return proportion(rate, 1 / float(spread @ trials**2))

    def _true_weight(
        self, truth: Flags, side: Flags, others: Flags, unseen: float, chance: np.random.Generator
    ) -> Floats:
        """The weight that truly pushes the argument on one side: an estimate, and then draws."""
        known, rest = self.weights[side & truth].sum(), self.other_weights[others]
        speaks_for = self._stands_for[side]
        rate, trials = unseen, 0.0
        if speaks_for.sum() and rest.sum():
            rate = speaks_for @ truth[side] / speaks_for.sum()
            # Both the sample and the finite rest stray from the rate that they share.
            trials = 1 / sum((part**2).sum() / part.sum() ** 2 for part in (speaks_for, rest))
        draws = chance.beta(rate * trials + PRIOR, (1 - rate) * trials + PRIOR, DRAWS)
        # Ads come whole, which matters for a rare argument.
        return np.asarray(known + np.append(rest.sum() * rate, np.round(rest.sum() * draws)))


def _from_draws(values: Floats) -> Interval:
    low, high = np.quantile(values[1:], [0.025, 0.975])
    return _interval(values[0], low, high)


def _interval(estimate: float, low: float, high: float) -> Interval:
    values = np.clip([estimate, min(low, estimate), max(high, estimate)], 0, 1).round(6).tolist()
    return Interval(estimate=values[0], low=values[1], high=values[2])
