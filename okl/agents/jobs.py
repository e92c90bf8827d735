"""What agents' proposals follow."""

from sqlalchemy import func, update

from okl.agents.proposals.branches import tie_to_pull
from okl.agents.tables import ProposedChange
from okl.operations.erasure import PersonErased
from okl.repos.trust import GHOST
from okl.reviews.pulls import PullChanged
from okl.store.session import Db
from okl.work.events import on


@on(PullChanged)
def follow_branch(db: Db, event: PullChanged) -> None:
    tie_to_pull(db, event.pull)


@on(PersonErased)
def forget_person(db: Db, event: PersonErased) -> None:
    for column in (ProposedChange.author, ProposedChange.decided_by):
        theirs = (
            update(ProposedChange).filter_by(repo_id=event.repo.id).where(func.lower(column) == event.login)
        )
        db.execute(theirs.values({column: GHOST}))
