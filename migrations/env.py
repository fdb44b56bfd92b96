"""Alembic's entry point. The caller passes an open connection, and commits."""

from alembic import context
from sqlmodel import SQLModel

import crowdsift.app.models  # noqa: F401  (fills the metadata)

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    render_as_batch=True,
)
context.run_migrations()
