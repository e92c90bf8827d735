"""Export the committed rulebook, and hand in the default branch's."""

from litestar import post
from litestar.params import JSONBody

from app.request import OklRequest
from app.request_types import RepoRequest
from okl.admin.exchange.jobs import admit_waiting
from okl.admin.rulebook.exporting import Exported, export_rulebook
from okl.admin.rulebook.following import follow_rulebook
from okl.engine.rulebook.reading import LARGEST
from okl.engine.rulebook.values import Files
from okl.platform.store.session import Db
from okl.records.access.principal import Principal, find_repo, repo_to_fill, require_repo
from okl.records.repos.tables import Repo


class RulebookRequest(RepoRequest):
    committed: Files | None = None  # as the default branch has them


@post("/rulebook/follow", status_code=204, sync_to_thread=True, request_max_body_size=3 * LARGEST)
def follow(request: OklRequest, data: JSONBody[RulebookRequest]) -> None:
    """Take the default branch's rulebook as a maintainer's word."""
    with request.service.write() as db:
        repo = _repo(db, request.user, data)
        if data.committed:
            follow_rulebook(db, repo, data.committed)


@post("/rulebook/export", status_code=200, sync_to_thread=True, request_max_body_size=3 * LARGEST)
def export(request: OklRequest, data: JSONBody[RulebookRequest]) -> Exported:
    """Follow it, and then give the text of the next rulebook and its ledger."""
    with request.service.read() as db:
        repo = find_repo(db, request.user, data.repo, "maintainer")
    if repo:
        admit_waiting(request.service, repo.id)
    with request.service.write() as db:
        return export_rulebook(db, _repo(db, request.user, data), data.committed)


def _repo(db: Db, user: Principal, data: RulebookRequest) -> Repo:
    """A new store begins with the rulebook."""
    return (
        repo_to_fill(db, user, data.repo)
        if data.committed
        else require_repo(db, user, data.repo, "maintainer")
    )
