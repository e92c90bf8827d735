"""What a store remembers of the committed rulebook."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from okl.base.json import as_json
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.platform.store.session import Db
from okl.records.followed.following import followed_file
from okl.records.repos.tables import Repo


class Memory(Struct):
    at: float = 0  # of the last version that was followed
    on_github: str = ""  # a digest of the last version that was seen there
    problem: str = ""  # why the version there now could not be followed
    lessons: dict[str, int] = {}  # by a rule's name, which another store may have given
    # By rule and field: digests of what this store has exported, and not yet seen come back.
    exported: dict[str, dict[str, list[str]]] = {}
    dropped: set[str] = set()  # the rules whose dropping has been carried out
    threads: set[str] = set()  # those on which the ledger has nothing to teach this store


@contextmanager
def remembering(db: Db, repo: Repo) -> Iterator[Memory]:
    file = followed_file(db, repo, RULEBOOK_FILE)
    yield (memory := msgspec.convert(file.memory, Memory))
    file.memory = as_json(memory)
