"""Jobs that talk to GitHub about one repository. They wait out limits and outages without failing."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlalchemy import select, update

from okl.base.errors import Unavailable
from okl.base.times import MINUTE
from okl.platform.jobs.queue import BULK, enqueue, inherited_priority
from okl.platform.jobs.registry import Lane, Later, job
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.session import Db
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Repo
from okl.remote.github.connection import client_for
from okl.remote.github.errors import CredentialsRefused, RateLimited
from okl.remote.github.repo_client import RepoClient
from okl.remote.github.tables import FollowedRepo, Installation

OUTAGE_PAUSE = 30
HELD_PAUSE = 10
REFUSED_PAUSE = LONGEST_OUTAGE_PAUSE = 5 * MINUTE
# Work on history leaves this share of the hour's requests to live events, and to the token's other uses.
RESERVED_SHARE = 0.2


@dataclass(frozen=True)
class RepoContext:
    service: Service
    repo: Repo
    client: RepoClient

    @contextlib.contextmanager
    def write(self) -> Iterator[tuple[Db, Repo]]:
        with self.service.write() as db:
            yield db, lock_repo(db, self.repo.id)


RepoJob = Callable[[RepoContext, str], None]


def repo_job(name: str, *, posts: bool = False, lane: Lane = "github") -> Callable[[RepoJob], RepoJob]:
    """With the key "42:pulls", the function gets repository 42 and "pulls". `posts` says that it writes."""

    def register(function: RepoJob) -> RepoJob:
        @job(name, lane)
        def run(service: Service, key: str) -> None:
            if posts and not service.may_post:
                with service.write() as db:  # as a timer it is kept, and nobody waits for it
                    enqueue(db, name, key, at=db.now + HELD_PAUSE)
            else:
                _run(service, function, name, key)

        return function

    return register


@contextlib.contextmanager
def patiently(service: Service, waited: float = 0) -> Iterator[None]:
    """The longer a job has `waited`, the less often it tries."""
    try:
        yield
    except RateLimited:
        raise
    except Unavailable as error:
        backoff = min(max(waited / 2, OUTAGE_PAUSE), LONGEST_OUTAGE_PAUSE)
        pause = REFUSED_PAUSE if isinstance(error, CredentialsRefused) else backoff
        raise Later(service.clock() + pause) from error


def _run(service: Service, function: RepoJob, name: str, key: str) -> None:
    repo_id, _, subject = key.partition(":")
    with service.read() as db:
        repo = db.get(Repo, int(repo_id))
        queued_at = db.scalar(select(Job.queued_at).filter_by(name=name, key=key))
    with patiently(service, db.now - (queued_at or db.now)):
        if repo is None or (client := client_for(service, repo)) is None:
            return
        context, quota = RepoContext(service, repo, client), client.credential.quota
        is_low = quota and quota.remaining < quota.limit * RESERVED_SHARE and quota.resets_at > db.now
        if quota and is_low and inherited_priority.get() == BULK:
            raise RateLimited(quota.resets_at)
        try:
            function(context, subject)
        except Unavailable as error:
            _report(context, str(error))
            raise
        if client.request_count:
            _report(context, None)


def _report(context: RepoContext, problem: str | None) -> None:
    values: dict[str, object] = {"problem": problem}
    if quota := context.client.credential.quota:
        values |= {"requests_left": quota.remaining, "request_limit": quota.limit}
        values["limit_resets_at"] = quota.resets_at
    its_installation = (
        select(FollowedRepo.installation_id).where(FollowedRepo.repo_id == context.repo.id).scalar_subquery()
    )
    with context.service.write() as db:
        db.connection().execute(
            update(Installation).where(Installation.id == its_installation).values(values)
        )
