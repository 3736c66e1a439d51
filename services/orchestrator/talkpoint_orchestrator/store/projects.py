"""Projects."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.api import ProjectInfo
from talkpoint_core.errors import Conflict, NotFound
from talkpoint_core.presets import PresetName
from talkpoint_orchestrator.records import Project
from talkpoint_orchestrator.store.database import insert_rows
from talkpoint_orchestrator.store.tables import ads, creatives, projects

_FIELDS = projects.c["id", "name", "preset", "catalogue_version"]
_BY_NAME = sa.select(*_FIELDS).where(projects.c.name == sa.bindparam("name"))
_LOCK = (
    projects.update()
    .where(projects.c.id == sa.bindparam("project"))
    .values(revision=projects.c.revision + 1)
    .returning(*_FIELDS, projects.c.revision)
)


def get(connection: Connection, name: str) -> Project:
    if row := connection.execute(_BY_NAME, {"name": name}).first():
        return Project(*row)
    raise NotFound(f"There is no project '{name}'. Create it with PUT /v1/projects/{name}.")


def every(connection: Connection) -> list[Project]:
    rows = connection.execute(sa.select(*_FIELDS).order_by(projects.c.name))
    return [Project(*row) for row in rows]


def lock(connection: Connection, project_id: int) -> Project:
    """Raise the project's revision, and make its other writers wait for this transaction."""
    row = _locked(connection, project_id)
    return Project(row.id, row.name, row.preset, row.catalogue_version)


def next_revision(connection: Connection, project_id: int) -> int:
    """Like `lock`, for a write that stamps its rows with the revision."""
    return int(_locked(connection, project_id).revision)


def _locked(connection: Connection, project_id: int) -> sa.Row[Any]:
    if row := connection.execute(_LOCK, {"project": project_id}).first():
        return row
    raise NotFound("The project was deleted.")


def hold(connection: Connection, project_id: int) -> None:
    """Like `lock`, for a write that changes nothing that analyses see."""
    row = sa.select(projects.c.id).filter_by(id=project_id)
    connection.execute(row.with_for_update(key_share=True))


def revision(connection: Connection, project_id: int) -> int:
    """A number that grows with every change to the project's ads, catalogue or matches."""
    query = sa.select(projects.c.revision).filter_by(id=project_id)
    if (number := connection.scalar(query)) is None:
        raise NotFound("The project was deleted.")
    return int(number)


def put(connection: Connection, name: str, preset: PresetName | None) -> Project:
    insert_rows(connection, projects, [(name, preset or "default", 0, 0)])
    project = lock(connection, get(connection, name).id)
    if preset in (None, project.preset_name):
        return project
    if connection.scalar(sa.select(sa.exists().where(ads.c.project_id == project.id))):
        raise Conflict(
            f"'{name}' has ads under the preset '{project.preset_name}'. "
            f"Use another project for '{preset}'."
        )
    connection.execute(projects.update().where(projects.c.id == project.id).values(preset=preset))
    return get(connection, name)


def describe(connection: Connection, name: str) -> ProjectInfo:
    project = get(connection, name)

    def count(table: sa.Table) -> int:
        query = sa.select(sa.func.count()).where(table.c.project_id == project.id)
        return connection.execute(query).scalar_one()

    return ProjectInfo(
        name=name,
        preset=project.preset_name,
        catalogue_version=project.catalogue_version,
        ads=count(ads),
        creatives=count(creatives),
    )
