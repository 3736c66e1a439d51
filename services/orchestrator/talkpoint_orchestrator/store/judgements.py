"""Judgements of ads, and which of them stands where several speak of one creative."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import Judge
from talkpoint_core.contracts.mapper import Hit
from talkpoint_core.contracts.review import Judgement, Judgements
from talkpoint_orchestrator.records import Catalogue, Verdict, batches
from talkpoint_orchestrator.store import projects
from talkpoint_orchestrator.store.tables import ad_creatives, ads, arguments, in_utc, judgements

Verdicts = dict[str, list[Verdict]]  # by ad
Number = int | sa.BindParameter[int]

JUDGES: tuple[Judge, ...] = ("person", "model")

_said, _link, _argument = judgements.c, ad_creatives.c, arguments.c
_rival = judgements.alias("rival")
_RANK = 2**48
_EVIDENCE = _said["similarity", "evidence_start", "evidence_end"]


def standing(project: Number, version: Number, judge: Judge | None = None) -> sa.Select[Any]:
    """The verdict on each ad, creative of it and live argument that has one."""
    argument, rank, rivals = _rivals(project, version)
    if judge:
        rivals = rivals.where(_rival.c.judge == judge)
    winners = rivals.add_columns(sa.func.max(rank) % _RANK // 2).group_by(argument)
    return (
        sa.select(
            *_link["ad_id", "creative_id"],
            *_said["correct", "judge"],
            _current_id(project, version, judgements).label("argument_id"),
            *_EVIDENCE,
        )
        .join_from(ad_creatives, judgements, _said.number.in_(winners))
        .where(_link.project_id == project)
    )


def upholds(catalogue: Catalogue, argument_id: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    """For a query on `ad_creatives`: false where the verdict on this argument is no."""
    argument, rank, rivals = _rivals(catalogue.project_id, catalogue.version)
    winner = rivals.add_columns(sa.func.max(rank)).where(argument == argument_id)
    return sa.func.coalesce(winner.correlate_except(_rival).scalar_subquery() % 2, 1) == 1


def _rivals(
    project: Number, version: Number
) -> tuple[sa.ColumnElement[str], sa.ColumnElement[int], sa.Select[Any]]:
    """The judgements that speak of a row of `ad_creatives`: each one's live argument and rank.

    A verdict holds for every copy of its creative, and a yes follows its argument into a merge.
    A person's outranks a model's, then the ad's own a copy's, and then the latest wins. A rank's
    low bits are the judgement's number and answer, so one indexed `max` settles each pair.
    """
    rival, argument = _rival.c, _current_id(project, version, _rival).label("live_argument")
    direct = rival.argument_id == argument
    merits = direct, rival.ad_id == _link.ad_id, rival.judge == "person"
    rank: sa.ColumnElement[int] = rival.number * 2 + sa.case((rival.correct, 1), else_=0)
    for bit, merit in enumerate(merits):
        rank += sa.case((merit, sa.literal(_RANK << bit, sa.BigInteger)), else_=0)
    rivals = sa.select().select_from(_rival).correlate(ad_creatives)
    rivals = rivals.where(rival.project_id == project, rival.creative_id == _link.creative_id)
    return argument, rank, rivals.where(argument.is_not(None), direct | rival.correct)


def _current_id(project: Number, version: Number, of: sa.FromClause) -> sa.ScalarSelect[str]:
    key = {"project_id": project, "version": version, "id": of.c.argument_id}
    return sa.select(_argument.current_id).filter_by(**key).correlate(of).scalar_subquery()


_ANY = sa.select(_said.number).where(_said.project_id == sa.bindparam("project")).limit(1)
_ON_ADS = {
    judge: standing(sa.bindparam("project"), sa.bindparam("version"), judge).where(
        _link.ad_id.in_(sa.bindparam("ids"))
    )
    for judge in (None, *JUDGES)
}


def on_ads(
    connection: Connection,
    catalogue: Catalogue,
    ad_ids: Sequence[str],
    only: Judge | None = None,
) -> Verdicts:
    values = {"project": catalogue.project_id, "version": catalogue.version}
    found: Verdicts = {}
    if connection.scalar(_ANY, values):
        for batch in batches(ad_ids, 5000):
            rows = connection.execute(_ON_ADS[only], values | {"ids": batch})
            for ad_id, creative_id, correct, judge, *hit in map(list, rows):
                found.setdefault(ad_id, []).append(Verdict(creative_id, correct, judge, Hit(*hit)))
    return found


def save(connection: Connection, project_id: int, given: Verdicts, author: str | None) -> None:
    """A verdict replaces the one that the same kind of judge gave on that ad and argument."""
    shared: dict[str, Any] = {
        "project_id": project_id,
        "author": author,
        "created_at": datetime.now(UTC),
    }
    names = ["argument_id", *(column.name for column in _EVIDENCE)]
    rows: list[dict[str, Any]] = [
        {"ad_id": ad_id, "creative_id": creative_id, "correct": correct, "judge": judge}
        | dict(zip(names, hit, strict=True))
        | shared
        for ad_id, verdicts in given.items()
        for creative_id, correct, judge, hit in verdicts
    ]
    if rows:
        projects.lock(connection, project_id)
        key = ("project_id", "ad_id", "argument_id", "judge")
        earlier = judgements.delete().where(*(_said[name] == sa.bindparam(name) for name in key))
        connection.execute(earlier, rows)
        connection.execute(judgements.insert(), rows)
        touch_copies(connection, **shared)


def touch_copies(connection: Connection, project_id: int, **which: Any) -> None:
    """Have the analyses read again each ad that these judgements hold for."""
    # All of an ad's creatives, since a yes on one of them replaces a no on each.
    own = ad_creatives.alias("own").c
    judged_ads = sa.select(_said.ad_id).filter_by(project_id=project_id, **which)
    judged = sa.select(own.creative_id).where(
        own.project_id == project_id, own.ad_id.in_(judged_ads)
    )
    copies = sa.select(_link.ad_id).distinct().where(_link.creative_id.in_(judged))
    affected = ads.update().where(ads.c.id.in_(copies.where(_link.project_id == project_id)))
    revision = projects.revision(connection, project_id)
    connection.execute(affected.filter_by(project_id=project_id).values(revision=revision))


def judged_ads(
    connection: Connection, project_id: int, judges: Sequence[Judge] = JUDGES
) -> list[str]:
    query = sa.select(_said.ad_id).filter_by(project_id=project_id).distinct()
    return sorted(connection.scalars(query.where(_said.judge.in_(judges))))


def pairs(connection: Connection, project_id: int, judges: Sequence[Judge]) -> set[tuple[str, str]]:
    """Each creative and argument that these judges have spoken of."""
    query = sa.select(_said.creative_id, _said.argument_id).filter_by(project_id=project_id)
    return {(row[0], row[1]) for row in connection.execute(query.where(_said.judge.in_(judges)))}


def judged_arguments(connection: Connection, project_id: int) -> set[str]:
    query = sa.select(_said.argument_id).filter_by(project_id=project_id).distinct()
    return set(connection.scalars(query))


def page(
    connection: Connection, project_id: int, ad_id: str | None, after: int, limit: int
) -> Judgements:
    """Judgements as they were given, oldest first."""
    fields = [_said[name] for name in Judgement.model_fields]
    number = sa.func.max(_said.number).label("number")
    query = sa.select(number, *fields).where(_said.project_id == project_id, _said.number > after)
    if ad_id is not None:
        query = query.where(_said.ad_id == ad_id)
    rows = connection.execute(query.group_by(*fields).order_by(number).limit(limit)).all()
    return Judgements(
        judgements=[Judgement(**in_utc(row)) for row in rows],
        next_cursor=str(rows[-1].number) if len(rows) == limit else None,
    )
