"""Alembic's entry point. `Database.open` hands it the connection."""

from alembic import context

from talkpoint_orchestrator.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
