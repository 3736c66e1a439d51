from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import talkpoint_orchestrator.app  # noqa: F401 - defines every table
from talkpoint_orchestrator.store.tables import metadata


def test_the_migrations_make_the_tables_that_the_code_expects(server):
    engine = create_engine(f"sqlite:///{server.folder}/data/sql/talkpoint.sqlite")
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
