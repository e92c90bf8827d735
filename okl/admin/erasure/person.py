"""Erase a person from every repository."""

import re

from sqlalchemy import delete, func, or_, select, update

from okl.admin.erasure.remains import compact, compact_in_any_case, erase_deliveries
from okl.admin.erasure.words import erase_words
from okl.base.errors import Invalid
from okl.learn.ci.tables import CiCommit
from okl.learn.threads.pipeline import relearn
from okl.platform.events import emit
from okl.platform.jobs.tables import Job
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.erasure import PersonErased, login_pattern, note_erased
from okl.records.inbox.erased_people import OWN_COMMENT
from okl.records.lessons.history import Cause
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Permission, Repo, TrustedReviewer
from okl.records.repos.trust import GHOST
from okl.records.reviews.comments import recount_review_comments
from okl.records.reviews.conversation import ThreadKey
from okl.records.reviews.tables import Comment, Pull
from okl.serve.briefing.entries import is_stored
from okl.serve.briefing.tables import ReportedOutcome, StoredEntry


def erase_person(service: Service, login: str) -> int:
    """Their comments, and the lessons in their words, go. Their decisions stay, without their name.

    Returns how many comments there were.
    """
    login = login.strip().removeprefix("@").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,38}(\[bot\])?", login) or login == GHOST:
        raise Invalid(f"{login[:60]!r} is not a GitHub login.")
    with service.write() as db:
        latest = db.scalar(select(func.max(Comment.created_at)).where(Comment.author == login))
        note_erased(db, login, latest or 0)
        compact_in_any_case(db)
        repo_ids = db.scalars(select(Repo.id)).all()
    # Our own comments come back as deliveries, and quote lessons.
    erase_deliveries(service, f"{login_pattern(login).pattern}|{OWN_COMMENT}")
    erased = 0
    for repo_id in repo_ids:
        with service.write() as db:
            erased += _erase_in(db, lock_repo(db, repo_id), login)
    compact(service)
    return erased


def _erase_in(db: Db, repo: Repo, login: str) -> int:
    # A question to GitHub about their rights would store their name again.
    asking = (Job.key.startswith(f"{repo.id}:"), Job.key.endswith(f":{login}", autoescape=True))
    db.execute(delete(Job).where(*asking))
    threads = _erase_comments(db, repo, login)
    changed = _erase_from_pulls(db, repo, login) | _erase_from_signals(db, repo, login)
    changed |= erase_words(db, repo, login, set(threads))
    naming = select(Lesson.id).where(
        Lesson.repo_id == repo.id, Lesson.reason.icontains(login, autoescape=True)
    )
    changed.update(db.scalars(naming))
    for lesson_id in sorted(changed):
        refresh_lesson(db, db.get_one(Lesson, lesson_id))
    _erase_name(db, repo, login)
    outdated = select(Lesson.id).join(StoredEntry).where(Lesson.repo_id == repo.id, ~is_stored())
    db.execute(delete(StoredEntry).where(StoredEntry.lesson_id.in_(outdated)))
    emit(db, PersonErased(repo, login, frozenset(changed)))
    return len(threads)


def _erase_comments(db: Db, repo: Repo, login: str) -> list[ThreadKey]:
    """Returns the thread of each."""
    theirs = delete(Comment).where(Comment.repo_id == repo.id, Comment.author == login)
    threads = [
        ThreadKey(repo.id, *row) for row in db.execute(theirs.returning(Comment.kind, Comment.thread_id))
    ]
    db.execute(update(Comment).where(Comment.repo_id == repo.id, Comment.ours).values(body=""))
    recount_review_comments(db, repo)
    for thread in threads:
        relearn(db, thread)
    return threads


def _erase_from_pulls(db: Db, repo: Repo, login: str) -> set[int]:
    """Returns the lessons that were briefed on a branch that is now renamed."""
    theirs = update(Pull).where(Pull.repo_id == repo.id, Pull.author == login)
    db.execute(theirs.values(author=GHOST, author_id=0, title=""))
    name, renamed = login_pattern(login), []
    for column in (Pull.head_ref, Pull.base_ref, Pull.title, Source.branch, CiCommit.branch):
        table = column.class_
        naming = (table.repo_id == repo.id, column.icontains(login, autoescape=True))
        for row in db.scalars(select(table).where(*naming, column != repo.default_branch)).all():
            setattr(row, column.key, name.sub(GHOST, getattr(row, column.key)))
            renamed.append(row)
    lessons = {row.lesson_id for row in renamed if isinstance(row, Source)}
    for some in chunks([row.number for row in renamed if isinstance(row, Pull)]):
        lessons.update(
            db.scalars(select(Source.lesson_id).where(Source.repo_id == repo.id, Source.pr.in_(some)))
        )
    return {lesson_id for lesson_id in lessons if lesson_id}


def _erase_from_signals(db: Db, repo: Repo, login: str) -> set[int]:
    """Returns the lessons that the signals are about."""
    lessons = set()
    theirs = select(Signal).where(Signal.repo_id == repo.id, func.lower(Signal.person) == login)
    for signal in db.scalars(theirs).all():
        # A command's key has its comment's row number, which SQLite gives to another comment.
        if login in signal.key.lower() or signal.key.startswith("command:"):
            key = f"erased:{signal.id}"
            in_repo = HistoryEntry.lesson_id.in_(select(Lesson.id).where(Lesson.repo_id == repo.id))
            db.execute(
                update(HistoryEntry)
                .where(in_repo, HistoryEntry.signal_key == signal.key)
                .values(signal_key=key)
            )
            signal.key = key
        signal.person, signal.note = GHOST, ""
        lessons.add(signal.lesson_id or db.get_one(Source, signal.source_id).lesson_id)
    return {lesson_id for lesson_id in lessons if lesson_id}


def _erase_name(db: Db, repo: Repo, login: str) -> None:
    for column in (Permission.login, TrustedReviewer.login, ReportedOutcome.reporter):
        db.execute(delete(column.class_).where(column.class_.repo_id == repo.id, func.lower(column) == login))
    name = login_pattern(login)
    mentioning = or_(
        func.lower(HistoryEntry.actor) == login, HistoryEntry.cause.icontains(login, autoescape=True)
    )
    for change in db.scalars(select(HistoryEntry).join(Lesson).where(Lesson.repo_id == repo.id, mentioning)):
        if change.actor.lower() == login:
            change.actor, change.cause = GHOST, ""
        elif change.actor == Cause().actor and name.search(change.cause):
            change.cause = ""  # it may quote their reason
        change.cause = name.sub(GHOST, change.cause)
