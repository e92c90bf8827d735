"""What okl remembers of an imported file, beside its entries."""

import msgspec
from msgspec import Struct
from sqlalchemy import select

from okl.base.json import as_json
from okl.engine.exchange.question import Reading
from okl.engine.rulebook.names import RULEBOOK_FILE
from okl.platform.store.session import Db
from okl.records.followed.following import followed_file
from okl.records.followed.tables import FollowedFile
from okl.records.repos.tables import Repo


class Memory(Struct, kw_only=True):
    readings: dict[str, Reading] = {}  # so that a passage is read once, and its rule keeps its words
    ticks: dict[str, bool] = {}  # what a person chose for a row
    waiting: int = 0  # passages in doubt, which neither a person nor a reader has settled
    in_checkout: bool = False
    on_branch: str | None = None  # a digest of it on the default branch, "" if it is not there
    problem: str = ""  # why the version there now could not be followed


def memories(db: Db, repo_id: int) -> dict[str, Memory]:
    files = db.scalars(select(FollowedFile).filter_by(repo_id=repo_id).order_by(FollowedFile.name))
    return {file.name: msgspec.convert(file.memory, Memory) for file in files if file.name != RULEBOOK_FILE}


def keep_memory(db: Db, repo: Repo, name: str, memory: Memory) -> None:
    followed_file(db, repo, name).memory = as_json(memory)
