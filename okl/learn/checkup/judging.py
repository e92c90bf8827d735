"""Show the reader lessons with what the repository holds about them, and keep its verdicts."""

import msgspec
from msgspec import Struct

from okl.engine.checkup.question import ShownClaim, check_question, judgement_in
from okl.engine.checkup.values import Dossier, Excerpt, words_revision
from okl.engine.reader.questions import Question
from okl.learn.checkup.filing import set_stale_example, set_verdict
from okl.learn.checkup.tables import Checkup
from okl.learn.checkup.waiting import unchecked_lessons
from okl.platform.store.session import Db
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo

# What a thread takes in a question, so that a reader that manages a batch of those manages this.
_CHARACTERS_PER_THREAD = 700


class Subject(Struct):
    lessons: list[tuple[int, str]]  # each with a digest of the very dossier that was shown

    @property
    def size(self) -> int:
        return len(self.lessons)


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    due = unchecked_lessons().where(Lesson.repo_id == repo.id).order_by(Lesson.seen.desc(), Lesson.title)
    room, shown, claims = _CHARACTERS_PER_THREAD * size, set[Excerpt](), []
    for lesson in db.scalars(due.order_by(Lesson.id).limit(size)).all():
        if room > 0:
            dossier = msgspec.convert(db.get_one(Checkup, lesson.id).evidence, Dossier)
            claims.append(ShownClaim(lesson.title, lesson.body, dossier))
            room -= len(lesson.title) + len(msgspec.json.encode(set(dossier.excerpts) - shown))
            shown.update(dossier.excerpts)
    if not claims:
        return None
    return check_question(claims), Subject([(each.dossier.id, _state(each.dossier)) for each in claims])


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Excerpts are numbered across the question, so if any has changed meanwhile, all is asked again."""
    checkups = [db.get(Checkup, lesson_id) for lesson_id, _ in subject.lessons]
    dossiers = [msgspec.convert(each.evidence, Dossier) for each in checkups if each and each.evidence]
    if [(each.id, _state(each)) for each in dossiers] != subject.lessons:
        return
    verdicts, stale_examples = judgement_in(answer, dossiers)
    for position, dossier in enumerate(dossiers):
        lesson, checkup = db.get_one(Lesson, dossier.id), db.get_one(Checkup, dossier.id)
        checkup.judged, checkup.evidence = True, None
        if position in verdicts and words_revision(lesson.title, lesson.body) == dossier.revision:
            set_verdict(db, lesson, *verdicts[position])
        if position in verdicts or position in stale_examples:
            set_stale_example(db, lesson, dossier.remedy, stale_examples.get(position))


def give_up(db: Db, subject: Subject) -> None:
    """It waits again once the evidence is next gathered."""
    for lesson_id, _ in subject.lessons:
        if checkup := db.get(Checkup, lesson_id):
            checkup.evidence = None


def _state(dossier: Dossier) -> str:
    return words_revision(dossier.revision, msgspec.json.encode([dossier.remedy, dossier.excerpts]).decode())
