"""Take one person's words out of a repository's sources, lessons, histories and detectors.

What others wrote stays. A lesson that loses its words gets those of its remaining sources.
"""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import delete, func, select

from okl.base.json import as_json
from okl.enforce.detectors.objections import objections_to
from okl.engine.detectors.examples import objected_pulls
from okl.engine.lessons.values import Draft
from okl.learn.threads.further import FURTHER, thread_of
from okl.learn.threads.neighbours import store_point
from okl.learn.threads.pipeline import relearn
from okl.platform.store.session import Db, chunks
from okl.records.detectors import changes
from okl.records.detectors.tables import StoredDetector, StoredFinding
from okl.records.lessons.history import OKL, UNDID
from okl.records.lessons.readings import untidy
from okl.records.lessons.refresh import refresh_lesson
from okl.records.lessons.sharing import set_shared
from okl.records.lessons.tables import HistoryEntry, Lesson, Source
from okl.records.repos.tables import Repo
from okl.records.repos.trust import GHOST
from okl.records.reviews.conversation import ThreadKey

_BLANK = Draft(title="Erased")
# A scope or a severity is a decision, and stays.
_WORDS = {name: as_json(_BLANK)[name] for name in ("title", "body", "example")}


def erase_words(db: Db, repo: Repo, login: str, threads: set[ThreadKey]) -> set[int]:
    """`threads` are those in which they spoke. Returns the lessons that changed."""
    sources = _sources_with_their_words(db, repo, login, threads)
    source_ids = {source.id for source in sources}
    phrases = {phrase for source in sources for phrase in _phrases(source.wording or {})}
    taught = {source.lesson_id for source in sources if source.author.lower() == login}
    touched = {source.lesson_id for source in sources if source.lesson_id}
    touched |= _lessons_with_their_words(db, repo, login, source_ids, phrases)
    _forget_tidied_words(db, repo)
    for source in sources:
        if source.worded_by == "tidy" and source.reading and _thread_of(source) not in threads:
            untidy(source)
        else:
            _unword_source(db, source)
        if source.author.lower() == login:
            db.delete(source)
    for lesson in (db.get_one(Lesson, lesson_id) for lesson_id in sorted(touched)):
        was_lead = lesson.lead_source_id in source_ids
        lost_words = _unword_lesson(db, lesson, login, was_lead, phrases)
        if was_lead:
            lesson.lead_source_id = None
        refresh_lesson(db, lesson, reworded=True)
        if lost_words:
            set_shared(db, lesson, False, OKL)  # an admin shared the old words
        if lost_words or lesson.id in taught:
            _erase_detector(db, lesson)
    return touched


def _forget_tidied_words(db: Db, repo: Repo) -> None:
    """A merge or a split keeps them for its undoing, and they may draw on anyone's thread."""
    moves = (
        select(HistoryEntry).join(Lesson).where(Lesson.repo_id == repo.id, HistoryEntry.action == "sources")
    )
    for move in db.scalars(moves).all():
        move.before = {name: value for name, value in move.before.items() if name != "tidied"}


def _thread_of(source: Source) -> ThreadKey | None:
    return thread_of(source.repo_id, source.kind, source.key)


def _phrases(wording: dict[str, Any]) -> set[str]:
    return {wording.get("title") or "", wording.get("body") or ""} - {"", _BLANK.title}


def _sources_with_their_words(db: Db, repo: Repo, login: str, threads: set[ThreadKey]) -> list[Source]:
    """Their reply may have given a thread its reason, and a tidied wording draws on all of a lesson's threads."""
    columns = select(Source.id, Source.kind, Source.key, Source.author, Source.lesson_id, Source.worded_by)
    rows = db.execute(columns.where(Source.repo_id == repo.id)).all()
    theirs = {
        row.id: row.lesson_id
        for row in rows
        if row.author.lower() == login or thread_of(repo.id, row.kind, row.key) in threads
    }
    lessons = set(theirs.values()) - {None}
    tidied = {row.id for row in rows if row.worded_by == "tidy" and row.lesson_id in lessons}
    return [
        source
        for some in chunks(sorted(tidied.union(theirs)))
        for source in db.scalars(select(Source).where(Source.id.in_(some)))
    ]


def _lessons_with_their_words(
    db: Db, repo: Repo, login: str, source_ids: set[int], phrases: set[str]
) -> set[int]:
    """A lesson keeps a source's words, if only in its history, after that source has moved to another."""
    lessons = select(Lesson.id, Lesson.lead_source_id, func.lower(Lesson.recorded_by))
    found = {
        lesson_id
        for lesson_id, lead, recorder in db.execute(lessons.where(Lesson.repo_id == repo.id))
        if lead in source_ids or recorder == login
    }
    edits = select(HistoryEntry.lesson_id, HistoryEntry.actor, HistoryEntry.before, HistoryEntry.after).join(
        Lesson
    )
    return found | {
        lesson_id
        for lesson_id, actor, before, after in db.execute(
            edits.where(Lesson.repo_id == repo.id, HistoryEntry.action == "text")
        )
        if actor.lower() == login or phrases & (_phrases(before) | _phrases(after))
    }


def _unword_source(db: Db, source: Source) -> None:
    """It has no words until its thread is learned again."""
    source.draft = _BLANK if source.wording else None
    source.reading, source.worded_by, source.digest, source.unread = None, "", "", True
    store_point(db, source, None)
    if source.kind == FURTHER:  # only a reader can word it again
        source.draft, source.withdrawn = None, True
    if thread := _thread_of(source):
        relearn(db, thread)


def _unword_lesson(db: Db, lesson: Lesson, login: str, was_lead: bool, phrases: set[str]) -> bool:
    """Go back to the last words that someone else wrote. Says whether the lesson's own words changed."""
    texts = select(HistoryEntry).where(HistoryEntry.lesson_id == lesson.id, HistoryEntry.action == "text")
    history = db.scalars(texts.order_by(HistoryEntry.id)).all()
    is_their_record = (lesson.recorded_by or "").lower() == login
    is_others_record = lesson.recorded_by is not None and not is_their_record
    first = {name: _first_value(lesson, history, name) for name in _WORDS} if is_others_record else {}
    their_edits = [
        entry.after for entry in history if entry.actor.lower() == login and not _is_undoing(entry)
    ]
    others = first | _keep_others_edits(db, history, login, first)
    lost = False
    for name, blank in _WORDS.items():
        value = getattr(lesson, name)
        is_learned_from_them = was_lead or (isinstance(value, str) and value in phrases)
        is_theirs = (
            is_their_record or is_learned_from_them or any(edit.get(name) == value for edit in their_edits)
        )
        if is_theirs and value != others.get(name, blank):
            setattr(lesson, name, others.get(name, blank))
            lost = True
        if is_theirs and name not in others:
            lesson.edited = [each for each in lesson.edited if each != name]
    if is_their_record:
        lesson.recorded_by = GHOST if "title" in others else None
    if lost:  # the copy by which repeats find a recorded lesson is made again
        db.execute(delete(Source).filter_by(repo_id=lesson.repo_id, kind="record", key=str(lesson.id)))
    return lost


def _first_value(lesson: Lesson, history: Iterable[HistoryEntry], name: str) -> Any:
    return next((entry.before[name] for entry in history if name in entry.before), getattr(lesson, name))


def _keep_others_edits(
    db: Db, history: Iterable[HistoryEntry], login: str, first: dict[str, Any]
) -> dict[str, Any]:
    """Only other people's edits stay in the history. Returns the words that they add up to."""
    written: dict[str, Any] = {}
    for entry in history:
        if entry.actor.lower() in (login, OKL) or entry.undone or _is_undoing(entry):
            db.delete(entry)
        else:
            earlier = _WORDS | first | written
            entry.before = {name: earlier.get(name, value) for name, value in entry.before.items()}
            written |= {name: value for name, value in entry.after.items() if name in _WORDS}
    return written


def _is_undoing(entry: HistoryEntry) -> bool:
    return entry.cause.startswith(UNDID)


def _erase_detector(db: Db, lesson: Lesson) -> None:
    """A lesson that lives on keeps a pattern that a person chose, or that the remaining threads support."""
    stored = changes.find_detector(db, lesson)
    lives_on = lesson.title != _BLANK.title or lesson.lead_source_id is not None
    if stored and not (lives_on and _stands_without_them(db, lesson, stored)):
        changes.remove(db, lesson, OKL)
        db.delete(stored)
        db.execute(delete(StoredFinding).where(StoredFinding.lesson_id == lesson.id))
    entries = select(HistoryEntry).where(
        HistoryEntry.lesson_id == lesson.id, HistoryEntry.action == "detector"
    )
    for entry in db.scalars(entries).all():
        if not lives_on or "pattern" in entry.before | entry.after:
            db.delete(entry)


def _stands_without_them(db: Db, lesson: Lesson, stored: StoredDetector) -> bool:
    is_chosen = changes.is_settled(stored) or stored.origin == "ci"
    return is_chosen or bool(objected_pulls(stored.detector, objections_to(db, lesson)))
