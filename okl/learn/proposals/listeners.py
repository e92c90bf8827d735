"""What agents' proposals follow."""

from sqlalchemy import func, update

from okl.learn.proposals.branches import tie_to_pull
from okl.learn.proposals.tables import ProposedChange
from okl.platform.store.session import Db
from okl.records.erasure import PersonErased
from okl.records.repos.trust import GHOST
from okl.records.reviews.pulls import PullChanged


def follow_branch(db: Db, event: PullChanged) -> None:
    tie_to_pull(db, event.pull)


def forget_person(db: Db, event: PersonErased) -> None:
    for column in (ProposedChange.author, ProposedChange.decided_by):
        theirs = (
            update(ProposedChange).filter_by(repo_id=event.repo.id).where(func.lower(column) == event.login)
        )
        db.execute(theirs.values({column: GHOST}))
