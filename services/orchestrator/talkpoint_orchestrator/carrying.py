"""Carries matches over an edit, for the creatives that it cannot affect.

An argument neither matches a creative nor displaces another there unless a passage reaches its
threshold. So a creative that reaches no changed argument, as it was or as it is, keeps its hits.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlalchemy import Connection

from talkpoint_core.contracts.mapper import Hit
from talkpoint_core.vectors import Matrix
from talkpoint_orchestrator.records import Catalogue, Entry, Unit
from talkpoint_orchestrator.store import catalogues, creatives, matches

ROUNDING = 1e-4  # the mapper's cosines may differ from these by less


@dataclass(frozen=True)
class Difference:
    """What an earlier version, whose matches are still stored, and a later one do not share."""

    before: Catalogue
    vectors: Matrix
    thresholds: Matrix
    ids_after: set[str]

    @classmethod
    def find(cls, connection: Connection, after: Catalogue) -> Self | None:
        """None if there is no such version, or most creatives would be mapped again anyway."""
        if not (version := matches.earlier_version(connection, after)):
            return None
        before = catalogues.load(connection, after.project_id, version)
        old, new = _by_rule(before), _by_rule(after)
        changed = [(old.get(rule) or new[rule]) for rule in old.keys() ^ new.keys()]
        if _settings(before) != _settings(after) or not 0 < len(changed) < len(new):
            return None
        thresholds = np.array([one.threshold - ROUNDING for one in changed], np.float32)
        return cls(before, np.stack([one.vector for one in changed]), thresholds, set(after.entry))

    def unaffected(self, connection: Connection, units: Sequence[Unit]) -> dict[Unit, list[Hit]]:
        """The earlier hits of those units that would get the same again."""
        ids = [unit.creative_id for unit in units]
        stored = creatives.load_passages(
            connection, self.before.project_id, self.before.fingerprint, ids
        )
        far = {
            id_
            for id_, one in stored.items()
            if not np.count_nonzero(one.vectors @ self.vectors.T >= self.thresholds)
        }
        earlier = matches.load(connection, self.before, (u for u in units if u.creative_id in far))
        # Deleting an ad takes an argument that quotes it out of the earlier versions too.
        return {
            unit: hits
            for unit, hits in earlier.items()
            if all(hit.argument_id in self.ids_after for hit in hits)
        }


def _by_rule(catalogue: Catalogue) -> dict[tuple[str, bytes], Entry]:
    """Each entry, under all that the mapper is told of it."""
    indexed = catalogue.index.arguments if catalogue.entries else []
    return {
        (argument.model_dump_json(), entry.vector.tobytes()): entry
        for argument, entry in zip(indexed, catalogue.entries, strict=True)
    }


def _settings(catalogue: Catalogue) -> tuple[object, ...]:
    return catalogue.fingerprint, catalogue.margin, catalogue.top_k
