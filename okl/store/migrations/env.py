"""Alembic's entry point. okl.store.migrate supplies the connection and owns the transaction."""

from alembic import context

from okl.features import load_features
from okl.store.base import Base

load_features("tables")
context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
