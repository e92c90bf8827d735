"""Hand clients the rules against which their own reader reviews a change."""

from litestar import get
from litestar.params import FromQuery

from app.request import OklRequest
from okl.enforce.review.rules import review_rules
from okl.engine.review.values import ReviewRule
from okl.records.access.principal import require_repo


@get("/review/rules", sync_to_thread=True)
def rules(request: OklRequest, repo: FromQuery[str]) -> list[ReviewRule]:
    """The lessons in use, with their scopes and sources, the weightiest first."""
    with request.service.read() as db:
        return review_rules(db, require_repo(db, request.user, repo))
