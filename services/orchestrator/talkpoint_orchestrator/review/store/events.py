"""The feed's events, and what has changed that no event tells of yet."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.review import Event
from talkpoint_orchestrator.records import Catalogue, Project
from talkpoint_orchestrator.review.store import proposals, tables, watermarks
from talkpoint_orchestrator.review.store.tables import events
from talkpoint_orchestrator.store import matches
from talkpoint_orchestrator.store.tables import in_utc

HEAD = "feed head"

_event = events.c


class News(NamedTuple):
    type: str
    ad_id: str | None
    subject: str
    data: dict[str, Any]


def changed_matches(
    connection: Connection, catalogue: Catalogue
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The pairs of ad and argument that the feed lacks, and those that it must take back."""
    pushed = matches.of_ads(catalogue).c
    now = sa.select(pushed.ad_id, pushed.argument_id)
    told = sa.select(_event.ad_id, _event.subject).where(
        _event.project_id == catalogue.project_id, _event.type == "match.added", _event.standing
    )
    added, removed = (
        sorted((ad_id, id_) for ad_id, id_ in connection.execute(query))
        for query in (now.except_(told), told.except_(now))
    )
    return added, removed


def new_proposals(connection: Connection, project_id: int) -> list[str]:
    told = sa.select(_event.subject).where(_event.project_id == project_id, _event.ad_id.is_(None))
    proposal = tables.proposals.c
    query = sa.select(proposal.id).where(
        proposal.project_id == project_id, proposal.id.not_in(told)
    )
    return list(connection.scalars(query.order_by(proposal.number)))


def append(connection: Connection, project_id: int, head: int, news: Sequence[News]) -> bool:
    """Number the news on from `head`. False if another writer added to the feed first."""
    if not watermarks.move(connection, project_id, HEAD, head, head + len(news)):
        return False
    undone = [{"ad": n.ad_id, "argument": n.subject} for n in news if n.type == "match.removed"]
    if undone:
        pair: dict[str, Any] = {"ad_id": sa.bindparam("ad"), "subject": sa.bindparam("argument")}
        undo = events.update().filter_by(project_id=project_id, **pair).values(standing=False)
        connection.execute(undo, undone)
    shared = {"project_id": project_id, "standing": True, "created_at": datetime.now(UTC)}
    rows = [shared | one._asdict() | {"number": n} for n, one in enumerate(news, head + 1)]
    if rows:
        connection.execute(events.insert(), rows)
    return True


def page(connection: Connection, project: Project, after: int, limit: int) -> list[Event]:
    query = sa.select(events).where(_event.project_id == project.id, _event.number > after)
    found = []
    for row in connection.execute(query.order_by(_event.number).limit(limit)).all():
        data, created_at = row.data, in_utc(row)["created_at"]
        if row.ad_id is None:
            data = proposals.get(connection, project.id, row.subject).model_dump(mode="json")
        key = f"{project.name} {row.number} {created_at.isoformat()}"
        found.append(
            Event(
                id=f"evt_{hashlib.sha256(key.encode()).hexdigest()[:24]}",
                type=row.type,
                timestamp=created_at,
                project=project.name,
                cursor=str(row.number),
                data=data,
            )
        )
    return found
