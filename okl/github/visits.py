"""Jobs that talk to GitHub about one repository. They wait out limits and outages without failing."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlalchemy import select, update

from okl.errors import Unavailable
from okl.github.connection import client_for
from okl.github.errors import CredentialsRefused, RateLimited
from okl.github.repo_client import RepoClient
from okl.github.tables import Installation, Link
from okl.repos.registry import lock_repo
from okl.repos.tables import Repo
from okl.service import Service
from okl.store.session import Db
from okl.times import MINUTE
from okl.work.queue import BULK, inherited_priority
from okl.work.registry import Later, job

OUTAGE_PAUSE = 30
REFUSED_PAUSE = 5 * MINUTE
# Work on history leaves this share of the hour's requests to live events, and to the token's other uses.
RESERVED_SHARE = 0.2


@dataclass(frozen=True)
class Visit:
    service: Service
    repo: Repo
    client: RepoClient

    @contextlib.contextmanager
    def write(self) -> Iterator[tuple[Db, Repo]]:
        with self.service.write() as db:
            yield db, lock_repo(db, self.repo.id)


Errand = Callable[[Visit, str], None]


def visits(name: str) -> Callable[[Errand], Errand]:
    """Its key is the repository's id, then perhaps a colon and what the function is given."""

    def register(errand: Errand) -> Errand:
        job(name, "github")(lambda service, key: _run(service, errand, key))
        return errand

    return register


@contextlib.contextmanager
def patiently(service: Service) -> Iterator[None]:
    try:
        yield
    except RateLimited:
        raise
    except Unavailable as error:
        pause = REFUSED_PAUSE if isinstance(error, CredentialsRefused) else OUTAGE_PAUSE
        raise Later(service.clock() + pause) from error


def _run(service: Service, errand: Errand, key: str) -> None:
    repo_id, _, subject = key.partition(":")
    with service.read() as db:
        repo = db.get(Repo, int(repo_id))
    with patiently(service):
        if repo is None or (client := client_for(service, repo)) is None:
            return
        visit, quota = Visit(service, repo, client), client.credential.quota
        is_low = quota and quota.remaining < quota.limit * RESERVED_SHARE and quota.resets_at > db.now
        if quota and is_low and inherited_priority.get() == BULK:
            raise RateLimited(quota.resets_at)
        try:
            errand(visit, subject)
        except Unavailable as error:
            _report(visit, str(error))
            raise
        if client.request_count:
            _report(visit, None)


def _report(visit: Visit, problem: str | None) -> None:
    values: dict[str, object] = {"problem": problem}
    if quota := visit.client.credential.quota:
        values |= {"requests_left": quota.remaining, "request_limit": quota.limit}
        values["limit_resets_at"] = quota.resets_at
    its_installation = select(Link.installation_id).where(Link.repo_id == visit.repo.id).scalar_subquery()
    with visit.service.write() as db:
        db.connection().execute(
            update(Installation).where(Installation.id == its_installation).values(values)
        )
