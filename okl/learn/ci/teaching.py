"""Make fixed failures the sources of lessons. Quarantine, trust and promotion are the lesson policy's."""

from collections.abc import Sequence

from sqlalchemy import and_, or_, select

from okl.base.json import as_json
from okl.engine.ci.curation import Diagnosis, is_infrastructure, topic_of
from okl.engine.ci.drafting import draft_of
from okl.learn.ci.tables import CiFailure
from okl.learn.github.people import look_up
from okl.platform.store.session import Db
from okl.records.lessons.sources import attach, new_lesson, source_changed, source_keyed
from okl.records.lessons.tables import Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.repos.trust import TRUSTED, standing_of
from okl.records.reviews.tables import Pull


def teach_family(db: Db, repo: Repo, family: str) -> None:
    """Once a failure has been flaky, a push that it did not survive is no evidence of a fix."""
    kin = select(CiFailure).where(CiFailure.repo_id == repo.id, CiFailure.family == family)
    flaky = bool(flaky_failures(db, repo.id, family))
    examined = kin.where(CiFailure.examined.is_not(None) | CiFailure.source_id.is_not(None))
    for failure in db.scalars(examined.order_by(CiFailure.id)).all():
        finding = failure.finding if failure.outcome == "fixed" else None
        failure.topic = topic_of(failure.family, failure.jobs[0], failure.log, finding) if finding else None
        if finding and (finding.chore or not (flaky or _is_doubtful(failure))):
            _teach(db, repo, failure, finding)
        else:
            withdraw(db, failure)


def flaky_failures(db: Db, repo_id: int, family: str) -> Sequence[CiFailure]:
    """Leaves out forks that have not merged: their code can print any failure, and then pass."""
    its_pull = and_(Pull.repo_id == CiFailure.repo_id, Pull.number == CiFailure.pr)
    return db.scalars(
        select(CiFailure)
        .outerjoin(Pull, its_pull)
        .where(CiFailure.repo_id == repo_id, CiFailure.family == family, CiFailure.outcome == "flaky")
        .where(or_(CiFailure.pr.is_(None), ~Pull.from_fork, Pull.state == "merged"))
    ).all()


def withdraw(db: Db, failure: CiFailure) -> None:
    source = db.get(Source, failure.source_id) if failure.source_id else None
    if source and not source.withdrawn:
        source.withdrawn = True
        source_changed(db, source)


def vouch(db: Db, repo: Repo, source: Source) -> bool:
    """A log is written by the pull request's code, so its author answers for it. Says if that changed."""
    author = db.get_one(Pull, (repo.id, source.pr)).person
    before = (source.author, source.vouched)
    source.author = author.login
    source.vouched = bool(author.login) and standing_of(db, repo, author) in TRUSTED
    return before != (source.author, source.vouched)


def _is_doubtful(failure: CiFailure) -> bool:
    return not failure.fingerprint or is_infrastructure(failure.log)


def _teach(db: Db, repo: Repo, failure: CiFailure, finding: Diagnosis) -> None:
    draft = draft_of(failure.jobs[0], failure.log, finding)
    source = db.get(Source, failure.source_id) if failure.source_id else None
    if source and not source.withdrawn and (source.wording, source.pr) == (as_json(draft), failure.pr):
        return
    source = source or source_keyed(db, repo, "ci", f"{failure.sha}:{failure.family}")
    pull = db.get_one(Pull, (repo.id, failure.pr))
    if source.wording != as_json(draft):
        source.draft, source.revised_at = draft, db.now
    source.pr, source.branch = pull.number, None if pull.from_fork else pull.head_ref
    source.url, source.live, source.fingerprint = failure.url, failure.live, failure.fingerprint or None
    source.chosen, source.confidence = ("keep", 0.9) if finding.chore else ("unsure", 0.6)
    source.pinned, source.applied, source.withdrawn = True, True, False
    failure.source_id = source.id
    if pull.author:
        look_up(db, repo, pull.person)
    vouch(db, repo, source)
    source_changed(db, source)
    if source.lesson_id is None:
        _place(db, repo, failure, source)


def _place(db: Db, repo: Repo, failure: CiFailure, source: Source) -> None:
    """A one-off waits without a lesson, until the same failure is fixed on another pull request."""
    kin = db.scalars(
        select(Source)
        .join(CiFailure, CiFailure.source_id == Source.id)
        .where(CiFailure.repo_id == repo.id, CiFailure.topic == failure.topic, Source.id != source.id)
        .order_by(Source.id)
    ).all()
    lesson = next((db.get_one(Lesson, each.lesson_id) for each in kin if each.lesson_id), None)
    waiting = [each for each in kin if each.lesson_id is None and not each.withdrawn]
    if lesson is None and (source.verdict == "keep" or any(each.pr != source.pr for each in waiting)):
        lesson = new_lesson(db, repo.id, "ci")
    if lesson:
        for each in waiting:
            each.lesson_id = lesson.id
        attach(db, source, lesson)
