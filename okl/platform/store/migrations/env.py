"""Alembic's entry point. okl.store.migrate supplies the connection and owns the transaction."""

from alembic import context

from okl.platform.store.base import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
