"""Who does much of a repository's reviewing, and yet may not teach."""

from msgspec import Struct
from sqlalchemy import func, select

from okl.platform.store.session import Db
from okl.records.lessons.evidence import ON_ITS_PULL
from okl.records.lessons.tables import Source
from okl.records.repos.trust import GHOST
from okl.records.reviews.people import bots_among
from okl.records.reviews.tables import Pull

# A passer-by comments on one or two pull requests. A main reviewer comments on more, and does a fair share.
_FEWEST_PULLS, _SMALLEST_SHARE, _MOST_OFFERED = 3, 0.03, 10


class UntrustedReviewer(Struct):
    login: str
    threads: int
    pulls: int


def main_untrusted_reviewers(db: Db, repo_id: int) -> list[UntrustedReviewer]:
    """By the review threads that they opened on other people's merged pull requests, the most first."""
    rows = db.execute(
        select(Source.author, Source.vouched, func.count(), func.count(Source.pr.distinct()))
        .join(Pull, ON_ITS_PULL)
        .where(Source.repo_id == repo_id, Source.kind == "review_comment")
        .where(Pull.state == "merged", Source.author != Pull.author)
        .group_by(Source.author, Source.vouched)
        .order_by(func.count().desc(), Source.author)
    ).all()
    fair_share = _SMALLEST_SHARE * sum(threads for _, _, threads, _ in rows)
    main = [
        UntrustedReviewer(login, threads, pulls)
        for login, vouched, threads, pulls in rows
        if not vouched and login != GHOST and pulls >= _FEWEST_PULLS and threads >= fair_share
    ]
    bots = bots_among(db, repo_id, [each.login for each in main])
    return [each for each in main if each.login not in bots][:_MOST_OFFERED]
