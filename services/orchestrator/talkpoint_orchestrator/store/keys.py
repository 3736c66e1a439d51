"""API keys. A secret is 256 random bits, so a plain hash of it cannot be reversed."""

import hashlib
import secrets
from datetime import UTC, datetime

import sqlalchemy as sa
from sqlalchemy import Connection

from talkpoint_core.contracts.admin import CreatedKey, Key, NewKey
from talkpoint_core.errors import NotFound
from talkpoint_orchestrator.store import projects, tables
from talkpoint_orchestrator.store.operations_tables import api_keys
from talkpoint_orchestrator.store.tables import in_utc

_EVERY = (
    sa.select(api_keys, tables.projects.c.name.label("project"))
    .outerjoin(tables.projects)
    .order_by(api_keys.c.created_at)
)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create(connection: Connection, new: NewKey) -> CreatedKey:
    key = CreatedKey(
        id=f"key-{secrets.token_hex(6)}",
        secret=f"tp_{secrets.token_urlsafe(32)}",
        created_at=datetime.now(UTC),
        **new.model_dump(),
    )
    connection.execute(
        api_keys.insert().values(
            digest=digest(key.secret),
            project_id=projects.get(connection, new.project).id if new.project else None,
            **key.model_dump(exclude={"secret", "project"}),
        )
    )
    return key


def by_digest(connection: Connection) -> dict[str, Key]:
    return {row.digest: Key.model_validate(in_utc(row)) for row in connection.execute(_EVERY)}


def revoke(connection: Connection, key_id: str) -> None:
    if not connection.execute(api_keys.delete().filter_by(id=key_id)).rowcount:
        raise NotFound(f"There is no key '{key_id}'.")
