"""Show the reader new lessons' titles beside the rest, and merge or retire lessons as it says."""

from msgspec import Struct
from sqlalchemy import select

from okl.engine.lessons.values import LIVE
from okl.engine.reader.grouping import Line, group_question, grouping_in
from okl.engine.reader.questions import Question
from okl.learn.reader.listing import (
    FEWEST_LINES,
    digest_of,
    last_pulls,
    listed_lessons,
    text_of,
    with_leads,
)
from okl.learn.reader.regrouping import merge_lessons, supersede
from okl.learn.reader.waiting import is_tidiable, untidy_lessons
from okl.platform.store.session import Db
from okl.records.lessons.links import links_of
from okl.records.lessons.tables import Lesson
from okl.records.repos.tables import Repo
from okl.records.reviews.tables import Pull

# For each thread that a question has room for.
_NEW_LESSONS, _OTHER_LESSONS = 2, 8
_HAS_MERGED_WORDS = Lesson.released | (Pull.state == "merged")


class Subject(Struct):
    lessons: list[tuple[int, str]]  # each with a digest of what an answer about it relies on
    size: int  # how many of them, from the first, are new


def prepare(db: Db, repo: Repo, size: int) -> tuple[Question, Subject] | None:
    due = with_leads(untidy_lessons(), repo.id).where(~Lesson.compared, _HAS_MERGED_WORDS)
    due = due.order_by(Lesson.seen.desc(), Lesson.title, Lesson.id)
    if not (new := db.scalars(due.limit(_NEW_LESSONS * size if size > 1 else 1)).all()):
        return None
    rest = Lesson.id.not_in([each.id for each in new]) & (Lesson.state.in_(LIVE) | is_tidiable())
    room = min(_OTHER_LESSONS * size, max(FEWEST_LINES, _OTHER_LESSONS * len(new)))
    others = listed_lessons(db, repo.id, rest & _HAS_MERGED_WORDS, list(map(text_of, new)), room)
    rivals = [
        other
        for each in new
        for kind, other in links_of(db, each)
        if kind == "conflict" and other.state in LIVE
    ]
    lessons = list(dict.fromkeys([*new, *others, *rivals]))
    if len(lessons) == 1:
        new[0].compared = True
        return None
    last_pr = last_pulls(db, lessons)
    lines = [Line(each.title, each.seen, last_pr.get(each.id) or 0) for each in lessons]
    subject = Subject([(each.id, digest_of(each)) for each in lessons], len(new))
    return group_question(lines, len(new)), subject


def apply(db: Db, repo: Repo, subject: Subject, answer: str) -> None:
    """Raises BadAnswer before it changes anything."""
    digests = dict(subject.lessons)
    stored = {each.id: each for each in db.scalars(select(Lesson).where(Lesson.id.in_(digests)))}
    lessons = {
        position: stored[key]
        for position, key in enumerate(digests)
        if key in stored and digest_of(stored[key]) == digests[key]
    }
    grouping = grouping_in(answer, list(lessons), subject.size)
    for position, lesson in lessons.items():
        lesson.compared |= position < subject.size
    for group in grouping.groups:
        merged = merge_lessons(db, [lessons[position] for position in group])
        lessons = {position: merged.get(lesson, lesson) for position, lesson in lessons.items()}
    for older, later in grouping.reversals:
        supersede(db, lessons[older], lessons[later])


def give_up(db: Db, subject: Subject) -> None:
    for key, _ in subject.lessons[: subject.size]:
        if lesson := db.get(Lesson, key):
            lesson.compared = True
