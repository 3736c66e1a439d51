"""A calibrated argument has seen its judgements, so its errors on them are read from its folds."""

from collections.abc import Mapping

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_orchestrator.records import Catalogue
from talkpoint_orchestrator.review.store.tables import held_out
from talkpoint_orchestrator.store.database import insert_rows

Pair = tuple[str, str]  # a creative and an argument


def save(
    connection: Connection, project_id: int, calibration: str, matched: Mapping[Pair, bool]
) -> None:
    rows = [(project_id, calibration, *pair, answer) for pair, answer in matched.items()]
    insert_rows(connection, held_out, rows)


def load(connection: Connection, catalogue: Catalogue) -> dict[Pair, bool]:
    fits = {e.argument.id: e.calibration for e in catalogue.entries if e.calibration}
    query = sa.select(held_out).filter_by(project_id=catalogue.project_id)
    rows = connection.execute(query.where(held_out.c.calibration.in_(set(fits.values()))))
    return {
        (row.creative_id, row.argument_id): row.matched
        for row in rows
        if fits.get(row.argument_id) == row.calibration
    }
