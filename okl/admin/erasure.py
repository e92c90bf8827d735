"""Erase all that okl holds of one repository, or of one person."""

import re
from typing import Any

from sqlalchemy import delete, exists, or_, select, update

from okl.base.errors import Invalid
from okl.base.json import as_json
from okl.engine.lessons.values import Draft
from okl.learn.threads.pipeline import relearn
from okl.platform.events import emit
from okl.platform.service import Service
from okl.platform.store.session import Db, chunks
from okl.records.access.tables import Token
from okl.records.erasure import PersonErased, note_erased
from okl.records.inbox.tables import Delivery
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.tables import HistoryEntry, Lesson, Signal, Source
from okl.records.repos.registry import lock_repo
from okl.records.repos.tables import Permission, Repo, TrustedReviewer
from okl.records.repos.trust import GHOST
from okl.records.reviews.comments import recount_review_comments
from okl.records.reviews.conversation import ThreadKey
from okl.records.reviews.tables import Comment, Pull

_BLANK = Draft(title="Erased")


def erase_repo(db: Db, repo: Repo) -> None:
    """Every other table's rows go with the repository's, through their foreign keys."""
    for lesson in db.scalars(
        select(Lesson).where(Lesson.repo_id == repo.id, Lesson.shared_with.is_not(None))
    ):
        set_shared(db, lesson, False, "okl")
    for token in db.scalars(select(Token).where(Token.repo_ids.is_not(None))):
        token.repo_ids = [repo_id for repo_id in token.repo_ids or () if repo_id != repo.id]
    db.flush()
    if repo.github_id is not None:
        _run(db, delete(Delivery).where(Delivery.github_repo_id == repo.github_id))
    _run(db, delete(Repo).where(Repo.id == repo.id))


def erase_person(service: Service, login: str) -> int:
    """Their comments, and the lessons in their words, go. Their decisions stay, without their name.

    Returns how many comments there were.
    """
    login = login.strip().removeprefix("@").lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,38}(\[bot\])?", login) or login == GHOST:
        raise Invalid(f"{login[:60]!r} is not a GitHub login.")
    with service.write() as db:
        note_erased(db, login)
    _erase_deliveries(service, login)
    with service.read() as db:
        repo_ids = db.scalars(select(Repo.id)).all()
    erased = 0
    for repo_id in repo_ids:
        with service.write() as db:
            repo = lock_repo(db, repo_id)
            erased += _erase_words(db, repo, login)
            _erase_name(db, repo, login)
            emit(db, PersonErased(repo, login))
    return erased


def _erase_deliveries(service: Service, login: str) -> None:
    """Deliveries that are still to be handled stay, since they hold other people's work too."""
    named = f'"{login}"'.encode()
    with service.read() as db:
        took_part = or_(*(exists().where(t.repo_id == Repo.id, t.author == login) for t in (Comment, Pull)))
        stored = select(Delivery.id, Delivery.body).where(
            Delivery.handled_at.is_not(None),
            Delivery.github_repo_id.in_(select(Repo.github_id).where(took_part)),
        )
        ids = [
            number
            for number, body in db.execute(stored.execution_options(yield_per=50))
            if named in body.lower()
        ]
    for some in chunks(ids):
        with service.write() as db:
            _run(db, delete(Delivery).where(Delivery.id.in_(some)))


def _erase_words(db: Db, repo: Repo, login: str) -> int:
    theirs = (Comment.repo_id == repo.id, Comment.author == login)
    comments = db.execute(select(Comment.kind, Comment.thread_id).where(*theirs)).all()
    _run(db, delete(Comment).where(*theirs))
    recount_review_comments(db, repo)
    for kind, thread_id in set(comments):
        relearn(db, ThreadKey(repo.id, kind, thread_id))
    threads = {(kind, str(thread_id)) for kind, thread_id in comments}
    in_repo = select(Source.id, Source.kind, Source.key, Source.author).where(Source.repo_id == repo.id)
    touched = [row.id for row in db.execute(in_repo) if row.author == login or (row.kind, row.key) in threads]
    for source in (db.get_one(Source, source_id) for source_id in touched):
        lesson = db.get(Lesson, source.lesson_id) if source.lesson_id else None
        # Their reply may have given the reason, so the thread has no words until it is learned again.
        source.reading, source.draft = None, _BLANK if source.wording else None
        if source.author == login:
            db.delete(source)
        if lesson:
            _unword(db, lesson, lesson.lead_source_id == source.id)
    return len(comments)


def _unword(db: Db, lesson: Lesson, was_lead: bool) -> None:
    if was_lead:
        lesson.lead_source_id = None
        for name, blank in as_json(_BLANK).items():
            if name not in lesson.edited:
                setattr(lesson, name, blank)
    refresh_lesson(db, lesson, reworded=True)
    _run(db, delete(HistoryEntry).where(HistoryEntry.lesson_id == lesson.id, HistoryEntry.action == "text"))


def _erase_name(db: Db, repo: Repo, login: str) -> None:
    name = re.compile(rf"(?<![\w-]){re.escape(login)}(?![\w-])", re.IGNORECASE)
    _run(db, delete(Permission).where(Permission.repo_id == repo.id, Permission.login == login))
    _run(
        db, delete(TrustedReviewer).where(TrustedReviewer.repo_id == repo.id, TrustedReviewer.login == login)
    )
    _run(
        db,
        update(Pull).where(Pull.repo_id == repo.id, Pull.author == login).values(author=GHOST, author_id=0),
    )
    for signal in db.scalars(select(Signal).where(Signal.repo_id == repo.id, Signal.person == login)):
        signal.person, signal.note, signal.key = GHOST, "", name.sub(f"erased-{signal.id}", signal.key)
    naming = or_(Lesson.recorded_by == login, Lesson.reason.contains(login, autoescape=True))
    for lesson in db.scalars(select(Lesson).where(Lesson.repo_id == repo.id, naming)).all():
        lesson.recorded_by = GHOST if lesson.recorded_by == login else lesson.recorded_by
        refresh_lesson(db, lesson)
    mentioning = or_(HistoryEntry.actor == login, HistoryEntry.cause.contains(login, autoescape=True))
    for change in db.scalars(select(HistoryEntry).join(Lesson).where(Lesson.repo_id == repo.id, mentioning)):
        if change.actor == login:
            change.actor, change.cause = GHOST, ""
        change.cause = name.sub(GHOST, change.cause)


def _run(db: Db, statement: Any) -> None:
    db.flush()
    db.connection().execute(statement)
