"""Proposals. Their quotes, funders and dates are read from the ads each time."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import Argument, Origin, Signed, Source
from talkpoint_core.contracts.mapper import Hit
from talkpoint_core.contracts.review import Funder, Proposal, Proposals, ProposalStatus
from talkpoint_core.errors import Conflict, NotFound
from talkpoint_orchestrator.review.store.tables import proposal_creatives, proposals
from talkpoint_orchestrator.store import creatives, projects
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ad_creatives, ads, in_utc

QUOTES, FUNDERS = 5, 10

_member, _link = proposal_creatives.c, ad_creatives.c


def get(connection: Connection, project_id: int, id_: str) -> Proposal:
    if row := connection.execute(
        sa.select(proposals).filter_by(project_id=project_id, id=id_)
    ).first():
        return _describe(connection, row)
    raise NotFound(f"There is no proposal '{id_}'.")


def page(
    connection: Connection, project_id: int, status: ProposalStatus, after: int, limit: int
) -> Proposals:
    query = sa.select(proposals).filter_by(project_id=project_id, status=status)
    query = query.where(proposals.c.number > after).order_by(proposals.c.number).limit(limit)
    rows = connection.execute(query).all()
    return Proposals(
        proposals=[_describe(connection, row) for row in rows],
        next_cursor=str(rows[-1].number) if len(rows) == limit else None,
    )


def as_arguments(connection: Connection, project_id: int, status: ProposalStatus) -> list[Argument]:
    query = sa.select(proposals).filter_by(project_id=project_id, status=status)
    return [
        Argument(id=row.id, text=row.text, theme=row.theme, origin=origin(row.model))
        for row in connection.execute(query.order_by(proposals.c.number))
    ]


def origin(model: str | None) -> Origin:
    return Origin(writer="llm" if model else "extractive", model=model)


def refresh(
    connection: Connection,
    project_id: int,
    supported: Collection[Argument],
    members: Mapping[str, Mapping[str, Hit]],
) -> None:
    """Make these the open proposals, each with its creatives. The other open ones lapse."""
    projects.lock(connection, project_id)
    own = proposals.update().filter_by(project_id=project_id)
    connection.execute(own.filter_by(status="open").values(status="lapsed"))
    for one in supported:
        key = {"project_id": project_id, "id": one.id}
        if not connection.execute(sa.select(proposals.c.id).filter_by(**key)).first():
            wording = {"text": one.text, "theme": one.theme, "model": one.origin.model}
            state = {"status": "lapsed", "created_at": datetime.now(UTC)}
            connection.execute(proposals.insert().values(key | wording | state))
        lapsed = own.filter_by(id=one.id, status="lapsed")
        connection.execute(lapsed.values(status="open", text=one.text))  # a deletion may blank it
        connection.execute(
            proposal_creatives.delete().filter_by(project_id=project_id, proposal_id=one.id)
        )
        rows = [(project_id, one.id, id_, *hit[1:]) for id_, hit in members[one.id].items()]
        insert_rows(connection, proposal_creatives, rows)


def close(
    connection: Connection,
    project_id: int,
    id_: str,
    by: Signed,
    argument_id: str | None = None,
) -> None:
    """Accept the proposal as that argument, or dismiss it if there is none."""
    undecided = proposals.c.status.in_(["open", "lapsed"])
    change = proposals.update().filter_by(project_id=project_id, id=id_).where(undecided)
    status = "accepted" if argument_id else "dismissed"
    values = {
        "status": status,
        "argument_id": argument_id,
        "author": by.author,
        "reason": by.reason,
    }
    if not connection.execute(change.values(values)).rowcount:
        raise Conflict(f"This proposal was {get(connection, project_id, id_).status} already.")


def _describe(connection: Connection, row: sa.Row[Any]) -> Proposal:
    support = sa.select().where(
        (_member.project_id == row.project_id) & (_member.proposal_id == row.id),
        (_link.project_id == row.project_id) & (_link.creative_id == _member.creative_id),
        (ads.c.project_id == row.project_id) & (ads.c.id == _link.ad_id),
    )
    count = sa.func.count(ads.c.id.distinct())
    totals = support.add_columns(
        count, sa.func.count(_link.creative_id.distinct()), sa.func.min(ads.c.start_date)
    )
    ad_count, creative_count, first_start = connection.execute(totals).one()
    payer = sa.func.coalesce(ads.c.funder, ads.c.page_name)
    funders = support.add_columns(payer, count).where(payer.is_not(None)).group_by(payer)
    funders = funders.order_by(count.desc(), payer).limit(FUNDERS)
    return Proposal(
        **in_utc(row),
        writer=row.model or "extractive",
        ads=ad_count,
        creatives=creative_count,
        first_seen=first_start or row.created_at.date(),
        funders=[Funder(name=name, ads=ads) for name, ads in connection.execute(funders)],
        quotes=_quotes(connection, row.project_id, support),
    )


def _quotes(connection: Connection, project_id: int, support: sa.Select[Any]) -> list[Source]:
    span = _member["creative_id", "evidence_start", "evidence_end", "similarity"]
    nearest = support.add_columns(sa.func.min(ads.c.id), *span).group_by(*span)
    nearest = nearest.order_by(_member.similarity.desc(), _member.creative_id).limit(10 * QUOTES)
    rows = connection.execute(nearest).all()
    texts = creatives.texts(connection, project_id, [row.creative_id for row in rows])
    distinct: dict[str, Source] = {}
    for ad_id, id_, start, end, _ in rows:
        quote = texts[id_][start:end]
        distinct.setdefault(quote, Source(ad_id=ad_id, creative_id=id_, text=quote))
    return list(distinct.values())[:QUOTES]
