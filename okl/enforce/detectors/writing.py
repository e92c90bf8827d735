"""The reader's task of writing detectors: a draft, and up to two more looks at how it fared."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from okl.base.json import as_json
from okl.enforce.detectors.objections import objections_to
from okl.enforce.detectors.trials import judged
from okl.engine.detectors.examples import objected_pulls
from okl.engine.detectors.question import Case, Entry, Refused, detector_in, drafting_question, entries_in
from okl.engine.detectors.values import Drafted
from okl.engine.lessons.validation import revision_of
from okl.engine.reader.questions import Question
from okl.platform.jobs.queue import enqueue
from okl.platform.store.session import Db
from okl.records.detectors.changes import TRY_NEW, find_detector, note_backtest, store_draft
from okl.records.detectors.queries import undrafted_lessons
from okl.records.detectors.tables import Drafting
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo

MOST_ROUNDS = 3
_LESSONS_PER_THREAD = 0.4


class Asked(Struct, array_like=True):
    id: int
    state: str  # a digest of what an answer about it relies on
    hits: int  # flagged lines that were shown


class Subject(Struct):
    lessons: list[Asked]

    @property
    def size(self) -> int:
        return len(self.lessons)


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    due = undrafted_lessons().where(Lesson.repo_id == repo.id).with_only_columns(Lesson.id)
    cases: dict[Lesson, Case] = {}
    for lesson_id in db.scalars(due.order_by(Lesson.seen.desc(), Lesson.title, Lesson.id)).all():
        if len(cases) >= max(int(size * _LESSONS_PER_THREAD), 1):
            break
        if (case := _case(db, lesson := db.get_one(Lesson, lesson_id))).has_news():
            cases[lesson] = case
        else:
            _drafting(db, lesson).rounds = 0
    asked = [Asked(lesson.id, _state(db, lesson), len(case.hits)) for lesson, case in cases.items()]
    return (drafting_question(list(cases.values())), Subject(asked)) if cases else None


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Raises BadAnswer before it changes anything."""
    entries = entries_in(answer, subject.size)
    still_due = undrafted_lessons().where(Lesson.id.in_([each.id for each in subject.lessons]))
    due = {each.id: each for each in db.scalars(still_due)}
    for position, asked in enumerate(subject.lessons):
        if (lesson := due.get(asked.id)) and _state(db, lesson) == asked.state:
            case, drafting = _case(db, lesson), _drafting(db, lesson)
            goes_on = position in entries and _follow(db, lesson, drafting, case, entries[position], asked)
            drafting.rounds = (drafting.rounds + 1) % MOST_ROUNDS if goes_on else 0
    enqueue(db, TRY_NEW, repo.id)


def give_up(db: Db, subject: Subject) -> None:
    for each in subject.lessons:
        if lesson := db.get(Lesson, each.id):
            _drafting(db, lesson).rounds = 0


def _follow(db: Db, lesson: Lesson, drafting: Drafting, case: Case, entry: Entry, asked: Asked) -> bool:
    """Whether there is a new pattern for the reader to look at again."""
    written = detector_in(entry, case) if entry.verdict == "new" else None
    drafting.refused = as_json(written) if isinstance(written, Refused) else None
    if written and not isinstance(written, Refused) and written != case.kept:
        store_draft(db, lesson, Drafted(written, "model", objected_pulls(written, case.objections)))
        return True
    if entry.verdict == "none" or (entry.wrong and asked.hits):
        store_draft(db, lesson, None, "The reader finds no pattern that would be right often enough.")
        drafting.refused = drafting.refused or {}
    elif asked.hits and (stored := find_detector(db, lesson)) and stored.result:
        looked_at = stored.result.merged.places_hit if stored.result.commit else None
        note_backtest(db, lesson, judged(stored, replace(stored.result, confirmed=True, looked_at=looked_at)))
    return isinstance(written, Refused)


def _case(db: Db, lesson: Lesson) -> Case:
    stored, drafting = find_detector(db, lesson), db.get(Drafting, lesson.id)
    own = stored if stored and stored.origin == "model" else None
    return Case(
        title=lesson.title,
        reason=lesson.body,
        paths=lesson.paths,
        objections=objections_to(db, lesson),
        refused=msgspec.convert(drafting.refused, Refused)
        if drafting and drafting.rounds and drafting.refused
        else None,
        kept=own.detector if own else None,
        backtest=own.result if own else None,
        last_round=bool(drafting and drafting.rounds == MOST_ROUNDS - 1),
    )


def _drafting(db: Db, lesson: Lesson) -> Drafting:
    if (drafting := db.get(Drafting, lesson.id)) is None:
        db.add(drafting := Drafting(lesson_id=lesson.id, rounds=0))
    drafting.seen = lesson.seen
    return drafting


def _state(db: Db, lesson: Lesson) -> str:
    """A checkout's backtest flags other lines than those that the reader was shown."""
    stored = find_detector(db, lesson)
    tried = stored.result.commit if stored and stored.origin == "model" and stored.result else ""
    return f"{lesson.seen} {revision_of(lesson.draft)} {tried}"
