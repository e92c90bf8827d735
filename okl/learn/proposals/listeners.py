"""What agents' proposals follow."""

from sqlalchemy import delete, func, update

from okl.learn.proposals.branches import tie_to_pull
from okl.learn.proposals.tables import ProposedChange
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.records.repos.trust import GHOST
from okl.records.reviews.pulls import PullChanged


def follow_branch(db: Db, event: PullChanged) -> None:
    tie_to_pull(db, event.pull)


def forget_person(db: Db, event: PersonErased) -> None:
    in_repo = ProposedChange.repo_id == event.repo.id
    db.execute(delete(ProposedChange).where(in_repo, func.lower(ProposedChange.author) == event.login))
    decided = update(ProposedChange).where(in_repo, func.lower(ProposedChange.decided_by) == event.login)
    db.execute(decided.values(decided_by=GHOST))
