"""What agents' proposals follow."""

from okl.agents.proposals.branches import tie_to_pull
from okl.reviews.pulls import PullChanged
from okl.store.session import Db
from okl.work.events import on


@on(PullChanged)
def follow_branch(db: Db, event: PullChanged) -> None:
    tie_to_pull(db, event.pull)
