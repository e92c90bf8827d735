"""Lets each feature remove an erased person from its own tables."""

from dataclasses import dataclass

from okl.records.repos.tables import Repo


@dataclass(frozen=True)
class PersonErased:
    """Sent once per repository, for features whose own tables name people."""

    repo: Repo
    login: str  # in lower case
