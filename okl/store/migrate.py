"""Bring a database up to this program's schema."""

from sqlalchemy import Engine

from okl.features import load_features
from okl.store.base import Base


def migrate(engine: Engine) -> None:
    load_features("tables")
    Base.metadata.create_all(engine)
