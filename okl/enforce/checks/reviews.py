"""Have the server's reader review a pull request. It is a check of its own, so that the gate never waits for it."""

from functools import partial

from msgspec.structs import replace

from okl.base.errors import Invalid
from okl.enforce.checks.asking import gets_reviews
from okl.enforce.checks.changes import GitHubChange, pull_change
from okl.enforce.checks.publish import publish
from okl.enforce.checks.tables import CheckedRepo
from okl.enforce.review.rules import review_rules
from okl.engine.gate.settings import SETTINGS_FILE, gate_settings
from okl.engine.review.question import ReviewAnswer
from okl.engine.review.reviewing import review
from okl.engine.review.values import Review, ReviewRule, gap, not_reviewed
from okl.learn.reader.ask import ask
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull
from okl.remote.github.repo_jobs import RepoContext


def review_pull(context: RepoContext, number: int) -> None:
    with context.service.read() as db:
        pull = db.get(Pull, (context.repo.id, number))
        if pull is None or pull.state != "open" or pull.is_on_side_branch or not gets_reviews(context.repo):
            return
        rules = review_rules(db, context.repo)
    if (change := pull_change(context, number)) is None:
        return
    report = _reviewed(context, change, rules)
    with context.service.read() as db:
        repo, checked = db.get(Repo, context.repo.id), db.get(CheckedRepo, context.repo.id)
    if repo and gets_reviews(repo):  # a reader is slow, and it may have been switched off meanwhile
        publish(context.client, change.head_sha, report, str(checked.reruns if checked else 0))


def _reviewed(context: RepoContext, change: GitHubChange, rules: list[ReviewRule]) -> Review:
    try:
        settings = gate_settings(context.client.file(SETTINGS_FILE, change.base))
    except Invalid as error:
        return not_reviewed(f"On {change.base}, {error}")
    asking = partial(ask, context.service, context.repo.id, output=ReviewAnswer)
    report = review(settings.watched(change.files), {}, rules, asking)
    withheld = [path for path in change.withheld if not settings.excludes(path)]
    gaps = [gap(path, "Its diff is too large for GitHub to show.") for path in withheld]
    gaps += [] if change.complete else [gap("*", "GitHub does not list all the changed files.")]
    return replace(report, verdict="warn", unchecked=(*report.unchecked, *gaps)) if gaps else report
